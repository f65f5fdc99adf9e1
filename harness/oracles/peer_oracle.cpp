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
    Check check = CheckOf(variant_.job, UnderEachPoison(round), ConstantAnswer::kTellsNothing);
    check.remark = "the test has no reference; compared with " + peer_.description;
    Expected expected =
        ExpectedAs(ValuesIn(variant_.job.buffers, peer_.outputs), ConstantAnswer::kTellsNothing);
    expected.maker = peer_.maker;
    return WithMeasuredRanges(std::move(check), variant_, arithmetic, std::move(expected));
  }

  std::string Identity() const override {
    Digest digest = DigestOfInputs(variant_).Add(peer_.description);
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
