#include "harness/running/fingerprint.h"

#include <fmt/core.h>

#include <mutex>

#include "core/text.h"
#include "core/version.h"

namespace kcheck {
namespace {

// By content, so that a fresh checkout resumes too; a file too large to read for this goes by its time.
std::string FileStamp(const Path& path) {
  static std::mutex mutex;
  static std::map<Path, std::string> stamps;
  const std::lock_guard lock(mutex);
  const auto [entry, is_new] = stamps.try_emplace(path);
  if (!is_new) return entry->second;
  std::error_code ignored;
  const uintmax_t size = std::filesystem::file_size(path, ignored);
  return entry->second =
             size <= kMaxTextFileBytes
                 ? Hash(ReadFile(path, kMaxTextFileBytes))
                 : fmt::format("{} {}", size,
                               std::filesystem::last_write_time(path, ignored).time_since_epoch().count());
}

}  // namespace

std::string Fingerprint(const Variant& variant, const Target& target) {
  const Test& test = *variant.test;
  if (std::holds_alternative<WholeProgram>(test.subject) ||
      std::holds_alternative<CommandReference>(test.reference))
    return {};
  std::vector<std::string> parts = {std::string(Version()),     target.Driver(),
                                    FileStamp(test.where.file), test.name,
                                    Hash(variant.job.source),   variant.job.options};
  for (const auto& query : kNumberQueries) {
    // pocl's memory sizes follow what is free at the moment.
    if (target.is_predicted()) parts.push_back(std::to_string((target.profile.*query.field).value_or(-1)));
  }
  parts.push_back(Join(target.profile.extensions.value_or(std::vector<std::string>()), " "));
  for (const auto& binding : variant.bindings) parts.push_back(ToString(binding.second));
  for (const Launch& launch : variant.job.launches)
    parts.push_back(ToString(launch.global) + ToString(launch.local));
  for (const Path& file : variant.files) parts.push_back(file.empty() ? "" : FileStamp(file));
  if (const auto* kernel = std::get_if<KernelReference>(&test.reference))
    parts.push_back(kernel->source.text);
  if (const auto* given = std::get_if<FileReference>(&test.reference)) {
    for (const auto& file : given->files) parts.push_back(FileStamp(file.second));
  }
  if (const auto* ranges = std::get_if<RangeReference>(&test.reference)) {
    for (const auto& ends : ranges->files)
      parts.push_back(FileStamp(ends.second.first) + FileStamp(ends.second.second));
  }
  return Hash(Join(parts, "\n")).substr(0, 16);
}

}  // namespace kcheck
