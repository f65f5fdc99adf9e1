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
  // As they are once stored.
  return {ValidUtf8(result.device),
          ValidUtf8(path.string()),
          ValidUtf8(result.test),
          {result.knobs.begin(), result.knobs.end()}};
}

}  // namespace kcheck
