#include "harness/oracles/consensus.h"

#include <algorithm>

#include "harness/oracles/rounds.h"

namespace kcheck {
namespace {

// Each party holds a copy of the outputs. Members of one that is dropped are run again against the winner.
constexpr size_t kMostParties = 32;

}  // namespace

void Consensus::Vote(size_t voter, const Variant& variant, Outputs outputs, const Profile& machine) {
  const std::lock_guard lock(mutex_);
  auto electorate = std::find_if(electorates_.begin(), electorates_.end(), [&](const Electorate& each) {
    return each.parties.front().peer.Fits(variant.job);
  });
  if (electorate == electorates_.end()) electorate = electorates_.emplace(electorate);
  ++electorate->voters;
  std::list<Party>& parties = electorate->parties;
  const auto party = std::find_if(parties.begin(), parties.end(), [&](const Party& each) {
    return Accepts(variant.job, each.ranges, outputs);
  });
  if (party != parties.end()) {
    party->members.push_back(voter);
  } else {
    if (parties.size() == kMostParties) parties.pop_back();
    Peer peer{variant.job.buffers, std::move(outputs), "the test's other variants"};
    Check check = MakePeerOracle(variant, peer)->MakeCheck(machine, {});
    parties.push_back(
        {std::move(peer), std::move(check.rounds[0].accepted), std::move(check.blind_because), {voter}});
  }
  parties.sort([](const Party& a, const Party& b) { return a.members.size() > b.members.size(); });
}

Consensus::Ruling Consensus::RulingOn(size_t voter, const Job& job) const {
  for (const Electorate& electorate : electorates_) {
    const Party& largest = electorate.parties.front();
    if (!largest.peer.Fits(job)) continue;
    const bool is_member =
        std::find(largest.members.begin(), largest.members.end(), voter) != largest.members.end();
    if (is_member && electorate.voters == 1) return {};
    if (2 * largest.members.size() > electorate.voters)
      return {.agrees = is_member, .peer = &largest.peer, .blind_because = largest.blind_because};
    return {.has_majority = false, .peer = &std::next(electorate.parties.begin(), is_member ? 1 : 0)->peer};
  }
  return {};
}

}  // namespace kcheck
