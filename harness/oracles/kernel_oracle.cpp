// A plain kernel of the user's as the reference.
#include "harness/oracles/blindness.h"
#include "harness/oracles/exact_round.h"
#include "harness/oracles/oracles.h"
#include "harness/oracles/rounds.h"

namespace kcheck {
namespace {

class KernelOracle : public Oracle {
 public:
  explicit KernelOracle(const Variant& variant) : variant_(variant) {}

  Check MakeCheck(const Profile& machine, const RunReference& run_reference) const override {
    const auto outputs_of = [&](const Round& inputs) {
      Job job = variant_.reference_job.value();
      job.buffers = variant_.job.buffers;
      job.rounds = {inputs};
      return run_reference(job);
    };
    const reference::Arithmetic arithmetic = ArithmeticOn(machine, variant_);
    Round round = PlainRound(variant_, Poison::kNan);
    round.accepted = RangesAround(variant_, outputs_of(round), arithmetic);
    Rounds rounds = UnderEachPoison(round);
    if (auto exact = ExactRoundOfKernel(variant_, round, arithmetic, outputs_of))
      rounds.push_back(std::move(*exact));
    return CheckOf(variant_.job, std::move(rounds), ConstantAnswer::kIsMeant);
  }

  std::string Identity() const override {
    return DigestOfInputs(variant_).Add(variant_.reference_job.value()).Hex();
  }

 private:
  const Variant& variant_;
};

}  // namespace

std::unique_ptr<Oracle> MakeKernelOracle(const Variant& variant) {
  return std::make_unique<KernelOracle>(variant);
}

}  // namespace kcheck
