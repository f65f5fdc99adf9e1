// Where a test has no reference, its variants of equal shape vote on which of them stands in for one.
#pragma once

#include <list>
#include <mutex>

#include "harness/oracles/oracles.h"

namespace kcheck {

class Consensus {
 public:
  struct Ruling {
    bool has_majority = true;    // False where the variants differ and no majority agrees.
    bool is_overruled = false;   // A larger cluster than the peer's was set aside.
    const Peer* peer = nullptr;  // The majority's outputs, else those of others; null where it has no others.
    std::string blind_because;   // As in a Check, for the outputs that it agrees with.
    const Outputs* own = nullptr;  // What it voted for, where there was room to keep that.
  };

  // Safe to call from many threads. `inputs` are the variant's; `judged` is as in a Peer.
  void Vote(size_t voter, const Variant& variant, const Round& inputs, Judged judged, Outputs outputs,
            const Profile& machine);

  // Once all have voted. It sets aside the clusters that the emulator discredits. The largest that is left is
  // then represented by its most central member, since the first may be the one that is slightly wrong.
  void Close(const Runners& runners);

  // Once it is closed. The variant need not have voted: one that failed has a peer for its probes too.
  Ruling RulingOn(size_t voter, const Job& job) const;

 private:
  // Outputs that some voters gave bit for bit.
  struct Candidate {
    Outputs outputs;
    Job job;  // The first voter's, with its inputs.
    std::vector<size_t> voters;
  };
  // Voters that agree within the wide ranges.
  struct Cluster {
    Peer peer;
    std::vector<Accepted> ranges;  // None where its outputs are not finite and have to be.
    std::string blind_because;
    std::vector<size_t> members;
    std::list<Candidate> candidates;
  };
  // The variants of one shape.
  struct Group {
    std::list<Cluster> clusters;  // The largest first.
    size_t voters = 0;
    bool is_overruled = false;
  };

  void Keep(Cluster& cluster, size_t voter, Job job, Outputs outputs);
  static void SetAsideDiscredited(Group& group, const Runners& runners);
  static void ChooseCentralMember(Cluster& cluster);

  std::mutex mutex_;
  int64_t kept_bytes_ = 0;
  std::list<Group> groups_;
};

}  // namespace kcheck
