// Where a test has no reference: what another device, or the test's other variants, gave.
#include "harness/oracles/measured_ranges.h"
#include "harness/oracles/oracles.h"
#include "harness/oracles/rounds.h"

namespace kcheck {
namespace {

class PeerOracle : public Oracle {
 public:
  PeerOracle(const Variant& variant, const Peer& peer) : variant_(variant), peer_(peer) {}

  Check MakeCheck(const Profile& machine, const Runners& /*runners*/) const override {
    Round round = PlainRound(variant_, Poison::kNan);
    const reference::Arithmetic arithmetic = ArithmeticOn(machine, variant_);
    round.accepted = RangesAround(variant_, peer_.outputs, arithmetic);
    ElementValues values = ValuesIn(variant_.job.buffers, peer_.outputs);
    if (peer_.on_ends) {
      for (size_t i = 0; i < std::min(round.fills.size(), peer_.buffers.size()); ++i) {
        if (variant_.files[i].empty()) round.fills[i] = peer_.buffers[i].fill;
      }
      round.about = "seen with the long inputs zero but for their first two and last two elements";
      // Otherwise those inputs are outside the kernel's domain, and nothing is compared.
      if (!AcceptAtEnds(variant_.job, values, arithmetic, round))
        return {.rounds = {WithoutRanges(round, variant_.job)}, .compares = false};
    }
    Check check = CheckOf(variant_.job, UnderEachPoison(round), ConstantAnswer::kTellsNothing);
    check.remark = "the test has no reference; compared with " + peer_.description;
    Expected expected = ExpectedAs(std::move(values), ConstantAnswer::kTellsNothing);
    expected.maker = peer_.maker;
    return WithMeasuredRanges(std::move(check), variant_, arithmetic, std::move(expected));
  }

  std::string Identity() const override {
    Digest digest = DigestOfInputs(variant_).Add(peer_.description).Add(peer_.on_ends ? "ends" : "");
    for (const Blob& output : peer_.outputs) digest.Add(output ? std::string_view(*output) : "");
    return digest.Hex();
  }

 private:
  const Variant& variant_;
  const Peer& peer_;
};

}  // namespace

std::unique_ptr<Oracle> MakePeerOracle(const Variant& variant, const Peer& peer) {
  return std::make_unique<PeerOracle>(variant, peer);
}

}  // namespace kcheck
