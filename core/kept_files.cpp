#include "core/kept_files.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/error.h"
#include "core/tensor.h"
#include "core/text.h"

namespace kcheck {
namespace {

constexpr const char* kSealName = ".kcheck-hashes";

std::string SealLine(const Path& name, std::string_view bytes) {
  return fmt::format("{} {}\n", Hash(bytes), name.string());
}

// Nothing where it is not a file that can be read.
std::optional<std::string> ContentOf(const Path& path) {
  if (std::error_code ignored; !std::filesystem::is_regular_file(path, ignored)) return std::nullopt;
  try {
    return ReadFile(path, kMaxTensorBytes);
  } catch (const InputError&) {
    return std::nullopt;
  }
}

bool MayReplace(const FileSet& files, const Path& folder) {
  std::error_code ignored;
  if (!std::filesystem::exists(folder, ignored)) return true;
  const std::string seal = ContentOf(folder / kSealName).value_or("");
  return std::filesystem::is_directory(folder, ignored) && std::ranges::all_of(files, [&](const auto& file) {
           const auto& [name, bytes] = file;
           return name == kSealName || IsFreeFor(folder / name, bytes) ||
                  Contains(seal, SealLine(name, ContentOf(folder / name).value_or("")));
         });
}

}  // namespace

std::string Stamp(std::string_view rest, std::string_view form) {
  return ReplaceAll(form, "{}", Hash(rest).substr(0, 12));
}

void Seal(FileSet& files) {
  std::string seal;
  for (const auto& [name, bytes] : files) seal += SealLine(name, bytes);
  files[kSealName] = std::move(seal);
}

bool IsSealed(FileSet files) {
  const auto seal = files.extract(kSealName);
  Seal(files);
  return seal && seal.mapped() == files[kSealName];
}

FileSet ReadFolder(const Path& folder) {
  FileSet files;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(folder)) {
    if (entry.is_regular_file() && !entry.is_symlink())
      files[entry.path().lexically_relative(folder)] = ReadFile(entry.path(), kMaxTensorBytes);
  }
  return files;
}

std::string WriteFolder(const FileSet& files, const Path& parent, const std::string& name,
                        const std::function<bool(const std::string&)>& reserved) {
  std::string chosen = name;
  for (int number = 2; (reserved && reserved(chosen)) || !MayReplace(files, parent / chosen); ++number)
    chosen = fmt::format("{}-{}", name, number);
  for (const auto& [file, bytes] : files) WriteFile(parent / chosen / file, bytes);
  return chosen;
}

bool IsFreeFor(const Path& path, std::string_view bytes) {
  std::error_code ignored;
  return !std::filesystem::exists(std::filesystem::symlink_status(path, ignored)) || ContentOf(path) == bytes;
}

}  // namespace kcheck
