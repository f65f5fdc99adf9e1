// Turns a node of any opset into kcheck's operators, which have the meaning of the newest.
#pragma once

#include <functional>

#include "harness/importers/onnx_file.h"

namespace kcheck::importers {

// One operator on named tensors. It may take an input in another shape with as many elements.
struct Step {
  Operation operation;
  std::vector<std::string> inputs;
  std::vector<std::string> outputs;
  std::optional<Shape> output_shape;  // Where the model sees the first output in another shape.
  // In place of the operation, for what a runtime does to one tensor without a kernel.
  std::function<Tensor(const Tensor&)> on_host;
};

struct Lowered {
  std::vector<Step> steps;
  std::optional<Tensor> constant;  // In place of steps: its output, where that needs no kernel.
};

// A node's inputs in order. One that was left out is null.
struct NodeInputs {
  std::vector<const Tensor*> tensors;
  // Its values come from random ones, so they cannot be used as a shape or an axis.
  std::vector<bool> invented;
};

inline constexpr const char* kNoOperator = "the operator is not supported";

// `operators` are those that exist. Throws InputError, without a place, with the reason why the node is not
// supported.
Lowered Lower(const Node& node, int64_t opset, const NodeInputs& inputs,
              const std::vector<std::string>& operators);

}  // namespace kcheck::importers
