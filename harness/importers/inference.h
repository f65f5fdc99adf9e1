// Shape inference for a node that kcheck could not read itself.
#pragma once

#include "harness/importers/onnx_file.h"

namespace kcheck::importers {

// InferOutputs in a child process, since the ONNX library trusts a node and crashes on a damaged one.
// Nothing is then known of the outputs. Call it before any thread is started.
std::vector<std::optional<TensorType>> InferOutputsApart(const Node& node, int64_t opset,
                                                         const std::vector<const Tensor*>& inputs);

}  // namespace kcheck::importers
