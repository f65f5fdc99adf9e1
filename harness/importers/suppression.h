// ONNX's NonMaxSuppression, whose output has as many rows as boxes are kept.
#pragma once

#include "harness/importers/lowering.h"

namespace kcheck::importers {

// The `nms` kernel, with a row for each image and class, between two steps on the host. Throws InputError.
Lowered LowerSuppression(const Node& node, const NodeInputs& inputs);

}  // namespace kcheck::importers
