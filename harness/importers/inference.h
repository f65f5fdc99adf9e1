// Shape inference for a node that kcheck could not read itself.
#pragma once

#include "core/descriptor.h"
#include "harness/importers/onnx_file.h"

namespace kcheck::importers {

// InferOutputs in a child process, since the ONNX library trusts a node and crashes on a damaged one.
// Nothing is then known of the outputs. One child serves until it dies, because a fork costs more the larger
// the model is. Use it before any thread is started.
class InferenceProcess {
 public:
  InferenceProcess() = default;
  InferenceProcess(const InferenceProcess&) = delete;
  InferenceProcess& operator=(const InferenceProcess&) = delete;
  ~InferenceProcess() { Stop(); }

  std::vector<std::optional<TensorType>> Infer(const Node& node, int64_t opset,
                                               const std::vector<const Tensor*>& inputs);

 private:
  void Start();
  void Stop();

  Descriptor link_;
  pid_t child_ = -1;
};

}  // namespace kcheck::importers
