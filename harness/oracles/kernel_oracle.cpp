// A plain kernel of the user's as the reference.
#include "harness/oracles/expected.h"
#include "harness/oracles/oracles.h"

namespace kcheck {
namespace {

class KernelOracle : public Oracle {
 public:
  explicit KernelOracle(const Variant& variant) : variant_(variant) {}

  Check MakeCheck(const Profile& machine, const Runners& runners) const override {
    Job reference = variant_.reference_job.value();
    reference.buffers = variant_.job.buffers;
    const ValueSource source{Origin::kKernel, ArithmeticOn(machine, variant_), reference};
    const auto take = [&](const Outputs& outputs, Round& round) {
      round.accepted = RangesAround(variant_, outputs, source.arithmetic);
      return ValuesIn(reference.buffers, outputs);
    };
    Round plain = PlainRound(variant_, Poison::kNan);
    reference.rounds = {plain};
    ElementValues values = take(runners.reference(reference), plain);

    // The emulator shows inputs that the reference uses as indices. What it cannot run once, it never can.
    std::string why_not;
    const auto ask = [&](Round& round) -> std::optional<ElementValues> {
      if (!why_not.empty()) return std::nullopt;
      reference.rounds = {round};
      const Emulated emulated = runners.emulate(reference, 1);
      if (emulated.findings.empty()) why_not = emulated.why_not;
      return emulated.runs.empty() ? std::nullopt : std::optional(take(emulated.runs[0], round));
    };
    Check check = CheckOfValues(variant_, source, plain, std::move(values), ask);
    if (!why_not.empty())
      check.note = "further inputs were left out, since the reference did not run on them: " + why_not;
    return check;
  }

  std::string Identity() const override {
    return DigestOfInputs(variant_)
        .Add(variant_.reference_job.value())
        .Add(CallsExp(variant_.job) ? "exp" : "")
        .Hex();
  }

 private:
  const Variant& variant_;
};

}  // namespace

std::unique_ptr<Oracle> MakeKernelOracle(const Variant& variant) {
  return std::make_unique<KernelOracle>(variant);
}

}  // namespace kcheck
