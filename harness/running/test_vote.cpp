// The part of a TestRun in which variants that have no reference are held against each other.
#include <map>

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
  if (ruling.is_overruled) blind_because = "most variants differ from it; give the test a reference";
  if (verdict.unchecked_because.empty()) verdict.unchecked_because = *blind_because;
  verdict.numerics = verdict.unchecked_because.empty() ? Numerics::kChecked : Numerics::kUnchecked;
}

void TestRun::Vote(Entry& entry, const TrialSettings& settings, PoolThread& thread) {
  const Profile& machine = target_.machine();
  const Round usual = WithoutRanges(entry.attempt.job.rounds.at(0), entry.variant.job);
  entry.attempt.job.rounds.clear();
  consensus_->Vote(entry.index, entry.variant, usual, Judged::kAsUsual,
                   std::move(entry.attempt.outcome.outputs), machine);
  for (auto& [set, vote] : further_votes_) {
    for (const Round& round :
         set->RoundsFor({entry.variant, usual, Origin::kVariants, ArithmeticOn(machine, entry.variant)})) {
      Variant variant = entry.variant;
      for (size_t i = 0; i < round.fills.size(); ++i) variant.job.buffers[i].fill = round.fills[i];
      // Nothing says that the kernel takes those inputs, so a run that is not clean just has no vote.
      Attempt attempt = Try(variant, settings, thread);
      if (!attempt.verdict.survived() || attempt.outcome.outputs.empty()) continue;
      vote.Vote(entry.index, variant, round, set->judged, std::move(attempt.outcome.outputs), machine);
      entry.voted_on.push_back(set);
    }
  }
}

// Only a wrong result against a majority counts. It then takes the place of the pass, and of its ruling.
void TestRun::ApplyFurtherRulings(Entry& entry, Consensus::Ruling& ruling, PoolThread& thread) {
  for (const InputSet* set : entry.voted_on) {
    const Consensus::Ruling further = further_votes_.at(set).RulingOn(entry.index, entry.variant.job);
    if (!entry.attempt.verdict.survived() || !further.has_majority) continue;
    Entry other{.index = entry.index, .variant = entry.variant};
    ApplyRuling(other, further, thread);
    ruling.is_overruled |= further.is_overruled;
    if (other.attempt.verdict.cause != Cause::kWrongResult) continue;
    entry.attempt = std::move(other.attempt);
    ruling = further;
  }
}

void TestRun::SettleVote(PoolThread& thread) {
  std::vector<Entry> entries = std::move(awaiting_vote_);
  std::vector<Consensus::Ruling> rulings(entries.size());
  std::vector<const Peer*> on_plain(entries.size());
  const Runners runners = RunnersFor(test_, {target_, resources_, thread.sessions()});
  consensus_->Close(runners);
  for (auto& [set, vote] : further_votes_) vote.Close(runners);
  thread.ForEach(entries.size(), [&](size_t i, PoolThread& own_thread) {
    rulings[i] = consensus_->RulingOn(entries[i].index, entries[i].variant.job);
    ApplyRuling(entries[i], rulings[i], own_thread);
    on_plain[i] = rulings[i].peer;
    ApplyFurtherRulings(entries[i], rulings[i], own_thread);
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
    ruling.has_majority &=
        on_plain[i] == nullptr || lead[on_plain[i]] > 0 || entries[i].logged || ruling.is_overruled;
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
