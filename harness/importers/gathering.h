// ONNX's GatherElements and GatherND.
#pragma once

#include "harness/importers/lowering.h"

namespace kcheck::importers {

// The `gather` kernel over the flattened axes, after the host has flattened the indices. Throws InputError.
Lowered LowerGathering(const Node& node, const NodeInputs& inputs);

}  // namespace kcheck::importers
