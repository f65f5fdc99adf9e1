// Tries one variant's kernels on one target, with what that takes of the run: memory, references, the CPU.
#pragma once

#include "harness/oracles/check_cache.h"
#include "harness/oracles/oracles.h"
#include "harness/planning/shared_program.h"
#include "harness/running/alike_failures.h"
#include "harness/running/memory_budget.h"
#include "harness/running/source_tracer.h"
#include "harness/running/thread_pool.h"
#include "harness/targets/catalog.h"
#include "harness/trial/decide.h"

namespace kcheck {

// What all the trials of a run share.
struct RunResources {
  TargetCatalog& catalog;
  MemoryBudget memory;
  double build_timeout = RunOptions().build_timeout;
  CheckCache checks;
  SourceTracer sources;
  AlikeFailures failures;
};

// Where one trial takes place.
struct TrialContext {
  const Target& target;
  RunResources& resources;
  Sessions& sessions;
};

struct TrialSettings {
  TrialRules rules;
  SharedProgram* shared = nullptr;
  size_t member = 0;
  const Peer* peer = nullptr;
  std::optional<Cause> to_cure;
  bool takes_cpu_as_peer = true;  // Where it has neither a reference nor `peer`.
};

Runners RunnersFor(const Test& test, const TrialContext& context);

// A fault of the test's own reference, or of this machine, gives the status `error`.
Attempt RunKernelTrial(const Variant& variant, const TrialSettings& settings, const TrialContext& context);

// The variant's outputs on the CPU device, where it runs cleanly there.
std::optional<Peer> PeerOnCpu(const Variant& variant, const TrialContext& context);

// Whether outputs that the variant has given, within the peer's wide ranges, fit the measured ones too. Gives
// why they vouch for nothing, which may be empty; or nothing, where the variant has to be run to tell.
std::optional<std::string> FitOfOutputs(const Variant& variant, const Outputs& outputs, const Peer& peer,
                                        const TrialContext& context);

// Gives a failure that came before any run the rounds that a fix must pass, where they can be had.
void AddRounds(Attempt& failure, const Variant& variant, const TrialContext& context);

}  // namespace kcheck
