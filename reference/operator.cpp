#include "reference/operator.h"

#include <random>

namespace kcheck::reference {

std::vector<double> Call::Reals(size_t input) const {
  std::vector<double> values = ToDoubles(inputs[input]);
  if (integers) {
    Require(operation, std::ranges::all_of(values, [](double value) { return std::fabs(value) < 0x1p53; }),
            "its reference cannot be exact for integers of 2^53 or more; give a smaller 'fill'");
  }
  return values;
}

std::vector<Wide> Call::Integers(size_t input) const {
  std::vector<Wide> values(inputs[input].type.count());
  for (int64_t i = 0; i < std::ssize(values); ++i) values[i] = IntegerAt(inputs[input], i);
  return values;
}

ElementType IndexType(const Operation& operation) {
  const std::string name = operation.Text("index_type", "long");
  Require(operation, name == "long" || name == "int", "'index_type' must be long or int, not '{}'", name);
  return name == "long" ? ElementType::kLong : ElementType::kInt;
}

Fill DistinctFill(const TensorType& type, double low, double high) {
  // Longer inputs repeat: a float has no more evenly spaced values.
  const int64_t count = std::clamp<int64_t>(type.count(), 1, 1 << 23);
  std::vector<double> values(count);
  // Not std::shuffle, whose order differs between libraries.
  std::mt19937_64 random(count);
  for (int64_t i = 0; i < count; ++i) {
    const uint64_t place = random() % (i + 1);
    values[i] = values[place];
    values[place] = IsFloat(type.element)
                        ? low + (high - low) * static_cast<double>(i + 1) / static_cast<double>(count)
                        : static_cast<double>(i - (IsUnsigned(type.element) ? 0 : count / 2));
  }
  return {.data = FromDoubles({type.element, {count}}, values).data};
}

}  // namespace kcheck::reference
