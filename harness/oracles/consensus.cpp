#include "harness/oracles/consensus.h"

#include <algorithm>
#include <cmath>
#include <tuple>

#include "core/error.h"
#include "harness/oracles/credit.h"

namespace kcheck {
namespace {

// Each cluster holds a copy of the outputs. Members of one that is dropped are run again against the winner.
constexpr size_t kMostClusters = 32;
// Voters whose outputs do not fit are run again.
constexpr int64_t kMostKeptBytes = int64_t{512} << 20;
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

void Consensus::Keep(Cluster& cluster, size_t voter, Job job, Outputs outputs) {
  cluster.members.push_back(voter);
  for (Candidate& candidate : cluster.candidates) {
    if (AreSame(outputs, candidate.outputs)) return candidate.voters.push_back(voter);
  }
  int64_t bytes = 0;
  for (const Blob& output : outputs) bytes += output ? std::ssize(*output) : 0;
  if (cluster.candidates.size() >= 3 && kept_bytes_ + bytes > kMostKeptBytes) return;
  kept_bytes_ += bytes;
  cluster.candidates.push_back({std::move(outputs), std::move(job), {voter}});
}

void Consensus::Vote(size_t voter, const Variant& variant, const Round& inputs, Judged judged,
                     Outputs outputs, const Profile& machine) {
  Job job = variant.job;
  job.rounds = {inputs};
  Peer peer{job.buffers, outputs, "the test's other variants", job, judged};
  const std::lock_guard lock(mutex_);
  auto group =
      std::ranges::find_if(groups_, [&](const Group& each) { return each.clusters.front().peer.Fits(job); });
  if (group == groups_.end()) group = groups_.emplace(group);
  ++group->voters;
  std::list<Cluster>& clusters = group->clusters;
  auto cluster = std::ranges::find_if(clusters, [&](const Cluster& each) {
    return !each.ranges.empty() && Accepts(job, each.ranges, outputs);
  });
  if (cluster == clusters.end()) {
    Check check = MakePeerOracle(variant, peer)->MakeCheck(machine, {});
    if (!check.compares)
      cluster = std::ranges::find_if(clusters, [](const Cluster& each) { return each.ranges.empty(); });
    if (cluster == clusters.end()) {
      if (clusters.size() == kMostClusters) clusters.pop_back();
      cluster =
          clusters.insert(clusters.end(), {.peer = std::move(peer), .blind_because = check.blind_because});
      if (check.compares) cluster->ranges = std::move(check.rounds[0].accepted);
    }
  }
  Keep(*cluster, voter, std::move(job), std::move(outputs));
  clusters.sort([](const Cluster& a, const Cluster& b) { return a.members.size() > b.members.size(); });
}

// Variants that share a fault can outnumber the right ones. Only a lead that is in doubt costs any runs.
void Consensus::SetAsideDiscredited(Group& group, const Runners& runners) {
  if (group.clusters.size() < 2) return;
  const auto credit_of = [&](const Cluster& cluster) {
    return Guarded([&] { return CreditOf(cluster.peer.maker.value(), runners); },
                   [](const char* /*why*/) { return Credit(); });
  };
  if (credit_of(group.clusters.front()).IsFull()) return;
  std::vector<Credit> credits;
  for (const Cluster& cluster : group.clusters) credits.push_back(credit_of(cluster));
  std::list<Cluster> kept;
  std::string reason;
  size_t place = 0, largest_set_aside = 0;
  for (Cluster& cluster : group.clusters) {
    const std::string why = WhyDiscredited(credits[place++], credits);
    if (why.empty()) {
      kept.push_back(std::move(cluster));
      continue;
    }
    if (reason.empty()) std::tie(reason, largest_set_aside) = std::pair(why, cluster.members.size());
    group.voters -= cluster.members.size();
  }
  group.clusters = std::move(kept);
  group.is_overruled = largest_set_aside >= group.clusters.front().members.size();
  if (group.is_overruled)
    group.clusters.front().peer.description += "; those that " + reason + " had no vote";
}

void Consensus::ChooseCentralMember(Cluster& cluster) {
  // In an order that does not depend on which thread was quicker.
  for (Candidate& candidate : cluster.candidates) std::ranges::sort(candidate.voters);
  cluster.candidates.sort([](const Candidate& a, const Candidate& b) { return a.voters[0] < b.voters[0]; });
  std::vector<const Candidate*> sample;
  size_t place = 0;
  for (const Candidate& candidate : cluster.candidates) {
    if (place++ % (cluster.candidates.size() / kMostCandidates + 1) == 0) sample.push_back(&candidate);
  }
  const Candidate* central = std::ranges::min(sample, {}, [&](const Candidate* candidate) {
    double sum = 0;
    for (const Candidate* other : sample) {
      sum += static_cast<double>(other->voters.size()) *
             DistanceBetween(cluster.peer.buffers, candidate->outputs, other->outputs);
    }
    return sum;
  });
  cluster.peer = {central->job.buffers, central->outputs, cluster.peer.description, central->job,
                  cluster.peer.judged};
}

void Consensus::Close(const Runners& runners) {
  for (Group& group : groups_) {
    SetAsideDiscredited(group, runners);
    ChooseCentralMember(group.clusters.front());
  }
}

Consensus::Ruling Consensus::RulingOn(size_t voter, const Job& job) const {
  for (const Group& group : groups_) {
    const Cluster& largest = group.clusters.front();
    if (!largest.peer.Fits(job)) continue;
    const bool is_member = std::ranges::count(largest.members, voter) > 0;
    if (is_member && group.voters == 1 && !group.is_overruled) return {};
    if (2 * largest.members.size() <= group.voters)
      return {.has_majority = false, .peer = &std::next(group.clusters.begin(), is_member ? 1 : 0)->peer};
    Ruling ruling{
        .is_overruled = group.is_overruled, .peer = &largest.peer, .blind_because = largest.blind_because};
    for (const Candidate& candidate : largest.candidates) {
      if (std::ranges::binary_search(candidate.voters, voter)) ruling.own = &candidate.outputs;
    }
    return ruling;
  }
  return {};
}

}  // namespace kcheck
