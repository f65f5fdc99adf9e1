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

VariantKey Baseline::KeyFor(const Result& result) const {
  VariantKey key = KeyOf(result);
  // A merged result's path starts where its own run did.
  if (std::error_code error; !folder.empty() && std::filesystem::exists(key.case_file, error))
    key.case_file = std::filesystem::absolute(key.case_file).lexically_normal().lexically_proximate(folder);
  return key;
}

}  // namespace kcheck
