// Where a test has no reference, its variants of equal shape vote on what is right.
#pragma once

#include <list>
#include <mutex>

#include "harness/oracles/oracles.h"

namespace kcheck {

class Consensus {
 public:
  struct Ruling {
    bool agrees = false;         // With a majority of at least two, within the wide ranges.
    bool has_majority = true;    // False where the variants differ and no majority agrees.
    const Peer* peer = nullptr;  // The majority's outputs, else those of others; null where it has no others.
    std::string blind_because;   // As in a Check, for the outputs that it agrees with.
    const Outputs* own = nullptr;  // What it voted for, where there was room to keep that.
  };

  // `on_ends` is as in a Peer.
  explicit Consensus(bool on_ends = false) : on_ends_(on_ends) {}

  // Safe to call from many threads.
  void Vote(size_t voter, const Variant& variant, Outputs outputs, const Profile& machine);

  // Once all have voted: each party is from here on spoken for by its most central member, since the first
  // may be the one that is slightly wrong.
  void Close();

  // Once it is closed. The variant need not have: one that failed has a peer for its probes too.
  Ruling RulingOn(size_t voter, const Job& job) const;

 private:
  // Outputs that some voters gave bit for bit.
  struct Ballot {
    Outputs outputs;
    Job job;  // The first voter's.
    std::vector<size_t> voters;
  };
  struct Party {
    Peer peer;
    std::vector<Accepted> ranges;
    std::string blind_because;
    std::vector<size_t> members;
    std::list<Ballot> ballots;
  };
  // The variants of one shape.
  struct Electorate {
    std::list<Party> parties;
    size_t voters = 0;
  };

  void Keep(Party& party, size_t voter, const Job& job, Outputs outputs);

  const bool on_ends_;
  std::mutex mutex_;
  int64_t kept_bytes_ = 0;
  std::list<Electorate> electorates_;
};

}  // namespace kcheck
