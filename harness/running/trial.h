// Tries one variant on one target, and makes sure of a failure before calling it one.
#pragma once

#include "harness/running/checking/checks.h"
#include "harness/running/memory_budget.h"
#include "harness/running/sharing/shared_program.h"
#include "harness/running/target.h"
#include "harness/running/work_pool.h"

namespace kcheck {

inline constexpr std::string_view kSeenOnCpu = "seen on the CPU device, which stands in for the board";

// What all the trials of a run share.
struct Workshop {
  TargetCatalog& catalog;
  MemoryBudget memory;
  double build_timeout = RunOptions().build_timeout;
  RoundsCache references;
};

// What stands in for a reference where the test has none.
struct Peer {
  std::vector<Buffer> buffers;
  Outputs outputs;
  std::string description;  // "the CPU device"

  bool Fits(const Job& job) const;
};

struct TrialSettings {
  // A probe is built alone in a fresh worker. Its failure is only a step in a search, so is not run again.
  bool probe = false;
  int repeats = 0;  // Further fresh runs that a probe must pass, where the failure comes and goes.
  SharedProgram* shared = nullptr;
  size_t member = 0;
  const Peer* peer = nullptr;
};

// A layer of a model, as its chain ran it.
struct ChainLink {
  Test test;
  Variant variant;
};

struct Trial {
  Verdict verdict;
  Job job;                                // As it was run alone; without rounds where it never got that far.
  Outcome outcome;                        // Of a pass with nothing to compare with, this has the outputs.
  bool compared = false;                  // The ranges of its rounds come from a reference or a peer.
  std::shared_ptr<const ChainLink> link;  // Where a chain stopped: the job is this layer's.
};

// A fault of the test's own reference, or of this machine, gives the status `error`.
Trial RunTrial(const Variant& variant, const Target& target, const TrialSettings& settings,
               Workshop& workshop, Bench& bench);

// The variant's outputs on the CPU device, where it runs cleanly there.
std::optional<Peer> PeerOnCpu(const Variant& variant, const Target& target, Workshop& workshop, Bench& bench);

// Gives a trial that failed before it was run the rounds that a fix must pass, where they can be had.
void AddRounds(Trial& trial, const Variant& variant, const Target& target, Workshop& workshop, Bench& bench);

reference::Arithmetic ArithmeticFor(const Variant& variant, const Target& target);

Verdict ErrorVerdict(std::string_view why);

}  // namespace kcheck
