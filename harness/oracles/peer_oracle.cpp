// Where a test has no reference: what another device, or the test's other variants, gave.
#include "harness/oracles/expected.h"
#include "harness/oracles/oracles.h"

namespace kcheck {
namespace {

class PeerOracle : public Oracle {
 public:
  PeerOracle(const Variant& variant, const Peer& peer) : variant_(variant), peer_(peer) {}

  Check MakeCheck(const Profile& machine, const Runners& /*runners*/) const override {
    const ValueSource source{peer_.maker ? Origin::kVariants : Origin::kDevice,
                             ArithmeticOn(machine, variant_), peer_.maker};
    const bool is_usual = peer_.judged == Judged::kAsUsual;
    Round round = is_usual ? PlainRound(variant_, Poison::kNan) : peer_.maker.value().rounds[0];
    round.fills.resize(variant_.job.buffers.size());
    round.accepted = RangesAround(variant_, peer_.outputs, source.arithmetic);
    ElementValues values = ValuesIn(variant_.job.buffers, peer_.outputs);
    if (!is_usual && !SetRanges(variant_.job, values, source.arithmetic, peer_.judged, round))
      return {.rounds = {WithoutRanges(round, variant_.job)}, .compares = false};
    Check check = CheckOfValues(variant_, source, round, std::move(values), {}, peer_.judged);
    check.remark = "the test has no reference; compared with " + peer_.description;
    return check;
  }

  std::string Identity() const override {
    Digest digest = DigestOfInputs(variant_).Add(peer_.description).Add(static_cast<int64_t>(peer_.judged));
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
