#include "core/baseline.h"

#include "core/files.h"
#include "core/text.h"

namespace kcheck {

VariantKey KeyOf(const Result& result) {
  static const Path kHere = std::filesystem::current_path();
  Path path = Path(result.case_file).lexically_normal();
  // CI runners check the project out in different places.
  if (path.is_absolute()) {
    const Path inside = path.lexically_relative(kHere);
    if (!inside.empty() && *inside.begin() != "..") path = inside;
  }
  std::map<std::string, Value> values(result.knobs.begin(), result.knobs.end());
  values.insert(result.set_params.begin(), result.set_params.end());
  // As they are once stored.
  return {ValidUtf8(result.device), ValidUtf8(path.string()), ValidUtf8(result.test), std::move(values)};
}

std::string Baseline::KnownFinding::Identity() const {
  return Join({device, case_file, test, kernel, cause, file, FaultName(message)}, "\n");
}

VariantKey Baseline::KeyFor(const Result& result) const {
  VariantKey key = KeyOf(result);
  key.case_file = PathFor(key.case_file);
  return key;
}

std::string Baseline::PathFor(const std::string& path) const {
  // A merged result's path starts where its own run did.
  if (std::error_code error; folder.empty() || !std::filesystem::exists(path, error)) return path;
  return std::filesystem::absolute(path).lexically_normal().lexically_proximate(folder);
}

}  // namespace kcheck
