// Nodes that a compiler works out ahead, and that therefore have no kernel.
#pragma once

#include "harness/importers/lowering.h"

namespace kcheck::importers {

// The output of Constant, ConstantOfShape, Shape, Size or Range; none for another node. Throws InputError.
std::optional<Tensor> Fold(const Node& node, const NodeInputs& inputs);

// An input that a compiler must know ahead. Throws InputError where it is missing or not known.
Attribute ValuesOf(const Node& node, const NodeInputs& inputs, size_t input);

}  // namespace kcheck::importers
