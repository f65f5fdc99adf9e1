// Shapes, axes and the index expressions that walk them.
#pragma once

#include <string>
#include <vector>

#include "core/operation.h"

namespace kcheck::kernels {

constexpr int64_t CeilDiv(int64_t size, int64_t block) { return (size + block - 1) / block; }
constexpr int64_t RoundUp(int64_t size, int64_t block) { return CeilDiv(size, block) * block; }

// Throws "operator: message" unless the condition holds.
void Require(const Operation& operation, bool condition, std::string_view message);
// Kernels index with `int`, which every board has.
void RequireIndexable(const Operation& operation, const TensorType& type);
// The first input's shape, which must have a rank within these limits.
const Shape& FirstShape(const Operation& operation, size_t least_rank = 0, size_t most_rank = 32);
// The value of a word attribute; the first choice is its default.
std::string Choice(const Operation& operation, std::string_view key, const std::vector<std::string>& choices);

// Counts a negative axis from the end.
size_t Axis(const Operation& operation, int64_t axis, size_t rank);
// The distinct axes in an attribute; where it is absent, the first `fallback` ones.
std::vector<size_t> Axes(const Operation& operation, std::string_view key, size_t rank, size_t fallback);

// The product of the sizes of axes [begin, end).
int64_t Extent(const Shape& shape, size_t begin, size_t end = SIZE_MAX);
Shape RowMajorStrides(const Shape& shape);
Shape Broadcast(const Operation& operation, const Shape& left, const Shape& right);

// C for the position along `axis` of element `variable` of `shape`.
std::string CoordinateOf(std::string_view variable, const Shape& shape, size_t axis);
// C for the offset, by `strides`, of element `variable` of `shape`.
std::string StridedIndex(std::string_view variable, const Shape& shape, const Shape& strides);
// C for the element of `from` that is broadcast to element `variable` of `to`.
std::string BroadcastIndex(const Operation& operation, std::string_view variable, const Shape& from,
                           const Shape& to);

// The type of the indices that an operator gives.
ElementType IndexType(const Operation& operation);

}  // namespace kcheck::kernels
