// Helpers for declaring knobs and for shrinking problems.
#include "kernels/operator.h"

#include <algorithm>
#include <bit>

namespace kcheck::kernels {

void AddKnob(ScheduleSpace& space, const std::string& name, std::vector<Value> values, Value preset) {
  space.knobs.push_back({name, std::move(values)});
  space.defaults[name] = std::move(preset);
}

void AddRule(ScheduleSpace& space, std::string_view rule) {
  space.where.emplace_back(rule, Location{"built-in generator"});
}

int64_t Covering(int64_t size, int64_t most) {
  return static_cast<int64_t>(std::bit_ceil(static_cast<uint64_t>(std::clamp<int64_t>(size, 1, most))));
}

int64_t KeepingEdge(int64_t size, int64_t block) {
  return size <= 2 * block ? size : block + (size - 1) % block + 1;
}

int64_t KnobProduct(const Bindings& schedule, const std::vector<std::string>& names) {
  int64_t product = 1;
  for (const std::string& name : names) product *= std::max<int64_t>(1, std::get<int64_t>(schedule.at(name)));
  return product;
}

}  // namespace kcheck::kernels
