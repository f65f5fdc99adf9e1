#include "reference/extremes.h"

#include <algorithm>

namespace kcheck::reference {

std::vector<Fill> WinningFills(const Operation& operation, const std::vector<Fill>& fills) {
  const std::string& name = operation.name;
  if (!name.ends_with("_max") && !name.ends_with("_min") && name != "global_max_pool" &&
      name != "dynamic_quantize_linear")
    return {};
  const Fill& fill = fills.at(0);
  if (fill.data || fill.step != 0 || fill.low == fill.high) return {};
  const TensorType& type = operation.inputs[0];
  std::vector<double> values = ToDoubles(Materialize(type, fill));
  std::ranges::sort(values);
  const Fill rising = {.data = FromDoubles(type, values).data};
  std::ranges::reverse(values);
  const Fill falling = {.data = FromDoubles(type, values).data};
  return name.ends_with("_min") ? std::vector{falling, rising} : std::vector{rising, falling};
}

}  // namespace kcheck::reference
