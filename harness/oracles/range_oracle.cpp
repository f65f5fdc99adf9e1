// Files of each element's accepted range as the reference, as in a dump.
#include "harness/oracles/blindness.h"
#include "harness/oracles/oracles.h"
#include "harness/oracles/rounds.h"

namespace kcheck {
namespace {

class RangeOracle : public Oracle {
 public:
  RangeOracle(const Variant& variant, const RangeReference& stated) : variant_(variant), stated_(stated) {}

  Check MakeCheck(const Profile& /*machine*/, const Runners& /*runners*/) const override {
    Round round = PlainRound(variant_, Poison::kNan);
    for (size_t i = 0; i < variant_.job.buffers.size(); ++i) {
      const Buffer& buffer = variant_.job.buffers[i];
      if (!IsOutput(buffer.role)) continue;
      const auto& [low, high] = stated_.files.at(buffer.name);
      round.accepted[i] = {ReadAs(low, buffer), ReadAs(high, buffer)};
    }
    return CheckOf(variant_.job, UnderEachPoison(round), ConstantAnswer::kIsMeant);
  }

  std::string Identity() const override {
    Digest digest = DigestOfInputs(variant_).Add("ranges");
    for (const auto& [output, ends] : stated_.files)
      digest.Add(output).AddFile(ends.first).AddFile(ends.second);
    return digest.Hex();
  }

 private:
  const Variant& variant_;
  const RangeReference& stated_;
};

}  // namespace

std::unique_ptr<Oracle> MakeRangeOracle(const Variant& variant, const RangeReference& stated) {
  return std::make_unique<RangeOracle>(variant, stated);
}

}  // namespace kcheck
