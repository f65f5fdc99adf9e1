// Attention, whose cache of keys and values is joined to the new ones by kernels of its own.
#pragma once

#include "harness/importers/lowering.h"

namespace kcheck::importers {

Lowered LowerAttention(const Node& node, int64_t opset, const NodeInputs& inputs);

}  // namespace kcheck::importers
