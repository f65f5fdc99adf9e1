#include "core/tensor.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "core/error.h"
#include "core/text.h"

namespace kcheck {

std::pair<double, double> LimitsOf(ElementType type) {
  if (IsFloat(type)) return {-INFINITY, INFINITY};
  const double span = std::ldexp(1.0, 8 * static_cast<int>(SizeOf(type)));
  return IsUnsigned(type) ? std::pair(0.0, span - 1) : std::pair(-span / 2, span / 2 - 1);
}

int64_t ElementCount(const Shape& shape) {
  int64_t count = 1;
  for (const int64_t size : shape) {
    if (size < 0) throw InputError(fmt::format("the shape {} has a negative size", ToString(shape)));
    if (__builtin_mul_overflow(count, size, &count) || count > kMaxTensorBytes) {
      throw InputError(fmt::format("the shape {} is too large: the limit is {} elements", ToString(shape),
                                   WithCommas(kMaxTensorBytes)));
    }
  }
  return count;
}

Shape Coordinates(const Shape& shape, int64_t index) {
  Shape coordinates(shape.size());
  for (size_t axis = shape.size(); axis-- > 0;) {
    coordinates[axis] = index % shape[axis];
    index /= shape[axis];
  }
  return coordinates;
}

std::string ToString(const Shape& shape) { return fmt::format("[{}]", fmt::join(shape, ", ")); }

std::vector<double> ToDoubles(const Tensor& tensor) {
  const int64_t count = tensor.type.count();
  if (tensor.type.element == ElementType::kFloat) {
    const auto* floats = reinterpret_cast<const float*>(tensor.data->data());
    return {floats, floats + count};
  }
  std::vector<double> values(count);
  for (int64_t i = 0; i < count; ++i) values[i] = tensor.at(i);
  return values;
}

Tensor FromDoubles(const TensorType& type, std::span<const double> values) {
  if (std::ssize(values) != type.count()) throw std::logic_error("the values do not fill the tensor");
  std::string bytes(type.bytes(), '\0');
  for (size_t i = 0; i < values.size(); ++i) KcStore(ToPortable(type.element), bytes.data(), i, values[i]);
  return {type, MakeBlob(std::move(bytes))};
}

Fill DefaultFill(ElementType type) {
  if (IsFloat(type)) return {};
  return {.low = IsUnsigned(type) ? 0.0 : -100.0, .high = 100};
}

Tensor Materialize(const TensorType& type, const Fill& fill) {
  if (fill.data && std::ssize(*fill.data) == type.bytes()) return {type, fill.data};
  std::string bytes(type.bytes(), '\0');
  if (fill.data) {
    for (size_t at = 0; at < bytes.size();) at += fill.data->copy(bytes.data() + at, bytes.size() - at);
  } else {
    KcFillUniform(ToPortable(type.element), bytes.data(), type.count(), fill.low, fill.high, fill.step,
                  fill.seed);
  }
  return {type, MakeBlob(std::move(bytes))};
}

std::optional<std::vector<std::string>> ExactTexts(ElementType element, const std::string& bytes) {
  std::vector<std::string> texts;
  for (int64_t i = 0; i < std::ssize(bytes) / SizeOf(element); ++i) {
    const double value = KcLoad(ToPortable(element), bytes.data(), i);
    if (!std::isfinite(value) || (!IsFloat(element) && std::fabs(value) >= 0x1p53)) return std::nullopt;
    const std::string shortest = fmt::format("{}", static_cast<float>(value));
    if (!IsFloat(element)) {
      texts.push_back(std::to_string(static_cast<int64_t>(value)));
    } else if (value == 0 && std::signbit(value)) {
      texts.emplace_back("-0.0");
    } else if (element != ElementType::kDouble &&
               static_cast<float>(std::strtod(shortest.c_str(), nullptr)) == value) {
      texts.push_back(shortest);
    } else {
      texts.push_back(fmt::format("{}", value));
    }
  }
  return texts;
}

}  // namespace kcheck
