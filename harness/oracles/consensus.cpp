#include "harness/oracles/consensus.h"

#include <algorithm>
#include <cmath>
#include <tuple>

#include "harness/oracles/rounds.h"

namespace kcheck {
namespace {

// Each party holds a copy of the outputs. Members of one that is dropped are run again against the winner.
constexpr size_t kMostParties = 32;
// Voters whose outputs do not fit are run again.
constexpr int64_t kMostBallotBytes = int64_t{512} << 20;
constexpr size_t kMostCandidates = 31;
constexpr int64_t kSampledElements = 4096;

double DistanceBetween(const std::vector<Buffer>& buffers, const Outputs& one, const Outputs& other) {
  double distance = 0;
  for (size_t i = 0; i < std::min(one.size(), other.size()); ++i) {
    if (!one[i] || !other[i]) continue;
    const Tensor a{buffers[i].type, one[i]}, b{buffers[i].type, other[i]};
    const int64_t count = a.type.count(), step = (count / kSampledElements) | 1;
    for (int64_t k = 0; k < count; k += step) {
      const double share = std::fabs(a.at(k) - b.at(k)) / (std::fabs(a.at(k)) + std::fabs(b.at(k)));
      distance += std::isfinite(share) ? share : 0;
    }
  }
  return distance;
}

}  // namespace

void Consensus::Keep(Party& party, size_t voter, const Job& job, Outputs outputs) {
  party.members.push_back(voter);
  int64_t bytes = 0;
  for (const Blob& output : outputs) bytes += output ? std::ssize(*output) : 0;
  for (Ballot& ballot : party.ballots) {
    bool is_same = true;
    for (size_t i = 0; i < std::min(outputs.size(), ballot.outputs.size()); ++i)
      is_same = is_same && (!outputs[i] || !ballot.outputs[i] || *outputs[i] == *ballot.outputs[i]);
    if (is_same) return ballot.voters.push_back(voter);
  }
  if (party.ballots.size() >= 3 && kept_bytes_ + bytes > kMostBallotBytes) return;
  kept_bytes_ += bytes;
  party.ballots.push_back({std::move(outputs), job, {voter}});
}

void Consensus::Close() {
  for (Electorate& electorate : electorates_) {
    Party& party = electorate.parties.front();
    // In an order that does not depend on which thread was quicker.
    for (Ballot& ballot : party.ballots) std::ranges::sort(ballot.voters);
    party.ballots.sort([](const Ballot& a, const Ballot& b) { return a.voters[0] < b.voters[0]; });
    std::vector<const Ballot*> sample;
    size_t place = 0;
    for (const Ballot& ballot : party.ballots) {
      if (place++ % (party.ballots.size() / kMostCandidates + 1) == 0) sample.push_back(&ballot);
    }
    const Ballot* central = sample[0];
    double least = INFINITY;
    for (const Ballot* candidate : sample) {
      double sum = 0;
      for (const Ballot* other : sample) {
        sum += static_cast<double>(other->voters.size()) *
               DistanceBetween(party.peer.buffers, candidate->outputs, other->outputs);
      }
      if (sum < least) std::tie(least, central) = std::pair(sum, candidate);
    }
    party.peer = {central->job.buffers, central->outputs, party.peer.description, central->job, on_ends_};
  }
}

void Consensus::Vote(size_t voter, const Variant& variant, Outputs outputs, const Profile& machine) {
  const std::lock_guard lock(mutex_);
  auto electorate = std::find_if(electorates_.begin(), electorates_.end(), [&](const Electorate& each) {
    return each.parties.front().peer.Fits(variant.job);
  });
  if (electorate == electorates_.end()) electorate = electorates_.emplace(electorate);
  ++electorate->voters;
  std::list<Party>& parties = electorate->parties;
  auto party = std::find_if(parties.begin(), parties.end(),
                            [&](const Party& each) { return Accepts(variant.job, each.ranges, outputs); });
  if (party == parties.end()) {
    if (parties.size() == kMostParties) parties.pop_back();
    Peer peer{variant.job.buffers, outputs, "the test's other variants", std::nullopt, on_ends_};
    Check check = MakePeerOracle(variant, peer)->MakeCheck(machine, {});
    party = parties.insert(parties.end(), {std::move(peer), std::move(check.rounds[0].accepted),
                                           std::move(check.blind_because)});
  }
  Keep(*party, voter, variant.job, std::move(outputs));
  parties.sort([](const Party& a, const Party& b) { return a.members.size() > b.members.size(); });
}

Consensus::Ruling Consensus::RulingOn(size_t voter, const Job& job) const {
  for (const Electorate& electorate : electorates_) {
    const Party& largest = electorate.parties.front();
    if (!largest.peer.Fits(job)) continue;
    const bool is_member =
        std::find(largest.members.begin(), largest.members.end(), voter) != largest.members.end();
    if (is_member && electorate.voters == 1) return {};
    if (2 * largest.members.size() > electorate.voters) {
      Ruling ruling{.agrees = is_member, .peer = &largest.peer, .blind_because = largest.blind_because};
      for (const Ballot& ballot : largest.ballots) {
        if (std::ranges::binary_search(ballot.voters, voter)) ruling.own = &ballot.outputs;
      }
      return ruling;
    }
    return {.has_majority = false, .peer = &std::next(electorate.parties.begin(), is_member ? 1 : 0)->peer};
  }
  return {};
}

}  // namespace kcheck
