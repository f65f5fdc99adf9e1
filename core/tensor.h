// Element types, shapes, and tensors in row-major order.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "core/names.h"
#include "core/portable/values.h"

namespace kcheck {

// In the order of KcType.
enum class ElementType { kChar, kUchar, kShort, kUshort, kInt, kUint, kLong, kUlong, kHalf, kFloat, kDouble };
constexpr auto NamesOf(ElementType /*tag*/) {
  return NameTable("char", "uchar", "short", "ushort", "int", "uint", "long", "ulong", "half", "float",
                   "double");
}
constexpr KcType ToPortable(ElementType type) { return static_cast<KcType>(type); }
constexpr bool IsFloat(ElementType type) { return type >= ElementType::kHalf; }
constexpr bool IsUnsigned(ElementType type) { return !IsFloat(type) && static_cast<int>(type) % 2 == 1; }
inline int64_t SizeOf(ElementType type) { return static_cast<int64_t>(KcSizeOf(ToPortable(type))); }

// The least and the greatest value; a float's are infinite. As a double, the greatest long is 2^63.
std::pair<double, double> LimitsOf(ElementType type);

inline constexpr int64_t kMaxTensorBytes = int64_t{1} << 40;

using Shape = std::vector<int64_t>;
// Throws InputError for a negative size, and past kMaxTensorBytes elements.
int64_t ElementCount(const Shape& shape);
Shape Coordinates(const Shape& shape, int64_t index);
// "[1, 3, 224, 224]".
std::string ToString(const Shape& shape);

struct TensorType {
  ElementType element = ElementType::kFloat;
  Shape shape;

  int64_t count() const { return ElementCount(shape); }
  int64_t bytes() const { return count() * SizeOf(element); }
  bool operator==(const TensorType&) const = default;
};

// Immutable bytes, shared between the variants of a sweep. A worker is sent each blob once.
using Blob = std::shared_ptr<const std::string>;
inline Blob MakeBlob(std::string bytes) { return std::make_shared<const std::string>(std::move(bytes)); }

struct Tensor {
  TensorType type;
  Blob data;

  double at(int64_t index) const { return KcLoad(ToPortable(type.element), data->data(), index); }
};

std::vector<double> ToDoubles(const Tensor& tensor);
// Floats round to nearest; integers wrap.
Tensor FromDoubles(const TensorType& type, std::span<const double> values);

// Each element as text that reads back to the same bits. Nothing where one has no such text: it is not
// finite, or an integer past 2^53.
std::optional<std::vector<std::string>> ExactTexts(ElementType element, const std::string& bytes);

// What a buffer holds before the first launch.
struct Fill {
  // The elements, repeated where they are fewer than the buffer's. Without it, the values are seeded.
  Blob data;
  // See KcFillUniform.
  double low = -1;
  double high = 1;
  double step = 0;
  uint64_t seed = 0;

  bool operator==(const Fill&) const = default;
};
// Uniform in [-1, 1] for floats, [-100, 100] for signed integers and [0, 100] for unsigned ones.
Fill DefaultFill(ElementType type);
Tensor Materialize(const TensorType& type, const Fill& fill);

}  // namespace kcheck
