// A program that the board would build and the emulator cannot. Frameworks build all their kernels at the
// start and launch few, so the build succeeds, and the lack is reported when one of them is needed.
#pragma once

#include "devices/emulator/engine.h"

namespace kcheck::emulator::api {

class LackingProgram : public Program {
 public:
  // Nothing is known of its kernels but the names that are asked for.
  explicit LackingProgram(std::string feature, std::vector<KernelSignature> kernels = {})
      : feature_(std::move(feature)), kernels_(std::move(kernels)) {}

  // Null for any other program.
  static const LackingProgram* Of(const Program& program) {
    return dynamic_cast<const LackingProgram*>(&program);
  }
  const std::string& feature() const { return feature_; }

  Kind kind() const override { return Kind::kExecutable; }
  std::string Binary() const override { return {}; }
  const std::vector<KernelSignature>& kernels() const override { return kernels_; }
  size_t global_variable_bytes() const override { return 0; }
  LaunchResult Launch(size_t /*kernel*/, std::span<const Argument> /*arguments*/,
                      const Range& /*range*/) override {
    return {.unsupported = feature_};
  }

 private:
  std::string feature_;
  std::vector<KernelSignature> kernels_;
};

}  // namespace kcheck::emulator::api
