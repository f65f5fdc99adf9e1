#include "harness/oracles/oracles.h"

#include <algorithm>

#include "reference/mismatch.h"

namespace kcheck {

bool Peer::Fits(const Job& job) const {
  return std::ranges::equal(buffers, job.buffers, [](const Buffer& a, const Buffer& b) {
    return a.role == Role::kScratch || (a.type.element == b.type.element && a.type.count() == b.type.count());
  });
}

std::unique_ptr<Oracle> OracleFor(const Variant& variant, const Peer* peer) {
  const Reference& stated = variant.test->reference;
  if (std::holds_alternative<KernelReference>(stated)) return MakeKernelOracle(variant);
  if (const auto* files = std::get_if<FileReference>(&stated)) return MakeFileOracle(variant, *files);
  if (const auto* ranges = std::get_if<RangeReference>(&stated)) return MakeRangeOracle(variant, *ranges);
  if (const auto* command = std::get_if<CommandReference>(&stated))
    return MakeCommandOracle(variant, *command);
  if (variant.operation) return MakeOperatorOracle(variant);
  return peer != nullptr && peer->Fits(variant.job) ? MakePeerOracle(variant, *peer)
                                                    : MakePoisonOracle(variant);
}

void DescribeWrongElements(const Job& job, const Outcome& outcome, const Check& check, Verdict& verdict) {
  const auto fault =
      std::ranges::find_if(outcome.faults, [](const BufferFault& each) { return each.wrong > 0; });
  if (fault == outcome.faults.end()) return;
  const Round& round = job.rounds[outcome.round];
  if (!outcome.outputs[fault->buffer] || !round.accepted[fault->buffer]) return;
  const Buffer& buffer = job.buffers[fault->buffer];
  reference::Mismatch mismatch = reference::DescribeMismatch(
      buffer.name, {buffer.type, outcome.outputs[fault->buffer]}, round.accepted[fault->buffer]);
  verdict.mismatch = std::move(mismatch.map);
  if (verdict.cause != Cause::kWrongResult) return;
  verdict.details.insert(verdict.details.end(), mismatch.details.begin(), mismatch.details.end());
  if (!round.about.empty()) {
    verdict.details.push_back(round.about);
  } else if (round.exact_sums) {
    verdict.details.emplace_back(
        "seen on inputs that add exactly in any order, so rounding is not the reason");
  } else if (outcome.round > 0 || !check.compares) {
    verdict.details.emplace_back(
        "it changes with what lies outside the buffers, or with what an output held before");
  }
  if (!check.remark.empty()) verdict.details.push_back(check.remark);
}

}  // namespace kcheck
