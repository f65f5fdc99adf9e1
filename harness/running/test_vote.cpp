// The part of a TestRun in which variants that have no reference are held against each other.
#include <map>

#include "harness/oracles/further_rounds.h"
#include "harness/running/test_run.h"

namespace kcheck {

// A vote needs every voter's outputs, so it is taken over whole or not at all.
bool TestRun::VoteIsResumed() {
  std::call_once(vote_checked_, [&] {
    vote_is_resumed_ = log_.HasEarlier(target_.name());
    for (size_t index = 0; vote_is_resumed_ && index < planned_.variants.size(); ++index) {
      const std::optional<Result> earlier = Begin(index).earlier;
      vote_is_resumed_ = earlier && IsFinished(*earlier);
    }
  });
  return vote_is_resumed_;
}

void TestRun::ApplyRuling(Entry& entry, const Consensus::Ruling& ruling, PoolThread& thread) {
  Verdict& verdict = entry.attempt.verdict;
  if (ruling.peer == nullptr || (verdict.status != Status::kPass && verdict.status != Status::kRisk)) return;
  std::optional<std::string> blind_because;
  if (ruling.own != nullptr && *ruling.own == ruling.peer->outputs) {
    blind_because = ruling.blind_because;
  } else if (ruling.own != nullptr) {
    blind_because =
        FitOfOutputs(entry.variant, *ruling.own, *ruling.peer, {target_, resources_, thread.sessions()});
  }
  if (!blind_because) return Judge(entry, {.peer = ruling.peer}, thread);
  verdict.unchecked_because = *blind_because;
  if (blind_because->empty()) verdict.numerics = Numerics::kChecked;
}

// With no reference, nothing says that the kernel takes those inputs: a run that is not clean just has no
// vote.
void TestRun::VoteOnEnds(Entry& entry, const TrialSettings& settings, PoolThread& thread) {
  std::optional<Variant> variant = OnEnds(entry.variant);
  if (!variant) return;
  Attempt attempt = Try(*variant, settings, thread);
  if (!attempt.verdict.survived() || attempt.outcome.outputs.empty()) return;
  consensus_on_ends_->Vote(entry.index, *variant, std::move(attempt.outcome.outputs), target_.machine());
  entry.on_ends = std::move(variant);
}

// Only a wrong result against a majority counts. It then takes the place of the pass, and of its ruling.
void TestRun::ApplyRulingOnEnds(Entry& entry, Consensus::Ruling& ruling, PoolThread& thread) {
  if (!entry.on_ends || !entry.attempt.verdict.survived()) return;
  const Consensus::Ruling at_ends = consensus_on_ends_->RulingOn(entry.index, entry.on_ends->job);
  if (!at_ends.has_majority) return;
  Entry other{.index = entry.index, .variant = std::move(*entry.on_ends)};
  ApplyRuling(other, at_ends, thread);
  if (other.attempt.verdict.cause != Cause::kWrongResult) return;
  entry.attempt = std::move(other.attempt);
  ruling = at_ends;
}

void TestRun::SettleVote(PoolThread& thread) {
  std::vector<Entry> entries = std::move(awaiting_vote_);
  std::vector<Consensus::Ruling> rulings(entries.size());
  std::vector<const Peer*> on_plain(entries.size());
  consensus_->Close();
  consensus_on_ends_->Close();
  thread.ForEach(entries.size(), [&](size_t i, PoolThread& own_thread) {
    rulings[i] = consensus_->RulingOn(entries[i].index, entries[i].variant.job);
    ApplyRuling(entries[i], rulings[i], own_thread);
    on_plain[i] = rulings[i].peer;
    ApplyRulingOnEnds(entries[i], rulings[i], own_thread);
  });
  // The measured ranges may have split a majority that the wide ones held together.
  std::map<const Peer*, int64_t> lead;
  for (size_t i = 0; i < entries.size(); ++i) {
    const Verdict& verdict = entries[i].attempt.verdict;
    lead[on_plain[i]] += verdict.survived()                                           ? 1
                         : verdict.cause == Cause::kWrongResult && !entries[i].logged ? -1
                                                                                      : 0;
  }
  // Every verdict is logged before any diagnosis starts.
  for (size_t i = 0; i < entries.size(); ++i) {
    Verdict& verdict = entries[i].attempt.verdict;
    Consensus::Ruling& ruling = rulings[i];
    ruling.has_majority &= on_plain[i] == nullptr || lead[on_plain[i]] > 0 || entries[i].logged;
    if (!ruling.has_majority && !entries[i].logged) {
      constexpr std::string_view kSplit =
          "no majority of the variants agrees, so none can be trusted; give the test a reference";
      if (verdict.failed()) verdict.details.emplace_back(kSplit);
      if (verdict.survived())
        std::tie(verdict.numerics, verdict.unchecked_because) = std::pair(Numerics::kUnchecked, kSplit);
    }
    entries[i].result.voted = ruling.peer != nullptr && !entries[i].logged;
    Log(entries[i]);
  }
  thread.ForEach(entries.size(), [&](size_t i, PoolThread& own_thread) {
    Finish(std::move(entries[i]), rulings[i], own_thread);
  });
}

}  // namespace kcheck
