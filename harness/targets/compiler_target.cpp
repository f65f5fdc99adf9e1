// A vendor's compiler with no device.
#include "harness/targets/kinds.h"
#include "harness/targets/predicting_target.h"

namespace kcheck {
namespace {

class CompilerTarget : public PredictingTarget {
 public:
  CompilerTarget(std::string name, const Profile& board, Device* cpu)
      : PredictingTarget(std::move(name), board,
                         {.predicts = true, .launches_variants = false, .launches_probes = cpu != nullptr},
                         cpu) {}

  std::string Driver() const override { return "compiled only"; }
};

}  // namespace

std::unique_ptr<Target> MakeCompilerTarget(std::string name, const Profile& board, Device* cpu) {
  return std::make_unique<CompilerTarget>(std::move(name), board, cpu);
}

}  // namespace kcheck
