// Nodes on quantised tensors. A model's 4-bit tensors are held a value to a byte, and packed for the kernels.
#pragma once

#include "harness/importers/lowering.h"

namespace kcheck::importers {

// QuantizeLinear and DequantizeLinear. `step` is the node as it stands.
Lowered LowerQuantizing(Step step, const Node& node);

// MatMulInteger and ConvInteger, where the first zero point is left out and the second is not.
Lowered WithFirstZeroPoint(Step step);

// ONNX Runtime's MatMulNBits.
Lowered LowerBlockedProduct(const Node& node, const NodeInputs& inputs);

// Whether the operator rounds to levels, so that a last digit can move its result by a whole level.
bool RoundsToLevels(const Operation& operation);

}  // namespace kcheck::importers
