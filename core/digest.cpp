#include "core/digest.h"

#include <fmt/core.h>

#include <fstream>
#include <map>
#include <mutex>

#include "core/text.h"

namespace kcheck {
namespace {

std::string ContentHash(const Path& path) {
  std::ifstream file(path, std::ios::binary);
  if (!file) return "unreadable";
  std::string hashes, piece(size_t{1} << 20, '\0');
  do {
    file.read(piece.data(), std::ssize(piece));
    hashes += Hash({piece.data(), static_cast<size_t>(file.gcount())});
  } while (file);
  return hashes;
}

}  // namespace

Digest& Digest::Add(std::string_view text) {
  text_ += text.size() > 64 ? "#" + Hash(text) : fmt::format("{}:{}", text.size(), text);
  return *this;
}

Digest& Digest::Add(double number) { return Add(fmt::format("{}", number)); }

Digest& Digest::Add(int64_t number) { return Add(std::to_string(number)); }

Digest& Digest::Add(const Shape& sizes) { return Add(ToString(sizes)); }

Digest& Digest::Add(const std::vector<std::string>& texts) {
  Add(int64_t{std::ssize(texts)});
  for (const std::string& text : texts) Add(text);
  return *this;
}

Digest& Digest::Add(const Buffer& buffer) {
  const auto& [name, role, type, fill, image] = buffer;
  const auto& [data, low, high, step, seed] = fill;
  Add(name).Add(Name(role)).Add(Name(type.element)).Add(type.shape);
  Add(data ? std::string_view(*data) : "").Add(low).Add(high).Add(step).Add(std::to_string(seed));
  static_assert(std::has_unique_object_representations_v<ImageFormat>);
  return Add(image ? std::string_view(reinterpret_cast<const char*>(&*image), sizeof *image) : "");
}

Digest& Digest::Add(const Launch& launch) {
  // Taking a struct apart stops the build when it gains a field that is not hashed.
  const auto& [kernel, global, local, offset, args] = launch;
  Add(kernel).Add(global).Add(local).Add(offset).Add(int64_t{std::ssize(args)});
  for (const auto& [kind, name, buffer, start, size, bytes, element, sampler] : args) {
    Add(Shape{static_cast<int64_t>(kind), buffer, start, size, sampler.normalized,
              static_cast<int64_t>(sampler.addressing), sampler.linear});
    Add(bytes);
  }
  return *this;
}

Digest& Digest::Add(const Operation& operation) {
  Add(operation.name).Add(Shape{std::ssize(operation.inputs), std::ssize(operation.attributes)});
  for (const TensorType& input : operation.inputs) Add(Name(input.element)).Add(input.shape);
  for (const auto& [key, attribute] : operation.attributes) {
    Add(key);
    if (const auto* word = std::get_if<std::string>(&attribute)) Add(*word);
    if (const auto* integers = std::get_if<Shape>(&attribute)) Add(*integers);
    if (const auto* reals = std::get_if<std::vector<double>>(&attribute)) {
      for (const double real : *reals) Add(real);
    }
  }
  return *this;
}

Digest& Digest::Add(const Job& job) {
  const auto& [source, options, buffers, launches, rounds, timeout] = job;
  Add(source).Add(options).Add(timeout).Add(Shape{std::ssize(buffers), std::ssize(launches)});
  for (const Buffer& buffer : buffers) Add(buffer);
  for (const Launch& launch : launches) Add(launch);
  return *this;
}

Digest& Digest::AddFile(const Path& path) {
  // Every variant of a sweep names the same files.
  static std::mutex mutex;
  static std::map<Path, std::pair<std::filesystem::file_time_type, std::string>> known;
  std::error_code absent;
  const std::filesystem::file_time_type written = std::filesystem::last_write_time(path, absent);
  if (absent) return Add("absent");
  const std::lock_guard lock(mutex);
  auto& [when, hash] = known[path];
  if (hash.empty() || when != written) hash = ContentHash(path);
  when = written;
  return Add(hash);
}

std::string Digest::Hex() const { return Hash(text_).substr(0, 16); }

}  // namespace kcheck
