// Nodes that a compiler works out ahead, and that therefore have no kernel.
#pragma once

#include "harness/importers/lowering.h"

namespace kcheck::importers {

inline constexpr int64_t kMaxFoldedElements = int64_t{1} << 28;

// The output of Constant, ConstantOfShape, Shape, Size or Range; none for another node. Throws InputError.
std::optional<Tensor> Fold(const Node& node, const NodeInputs& inputs);

// An input that a compiler must know ahead. Throws InputError where it is missing or not known.
Attribute ValuesOf(const Node& node, const NodeInputs& inputs, size_t input);
double NumberOf(const Node& node, const NodeInputs& inputs, size_t input);

// Throws InputError where it was left out.
const Tensor& RequiredInput(const NodeInputs& inputs, size_t input);

Tensor Longs(const Shape& shape, const Shape& values);

}  // namespace kcheck::importers
