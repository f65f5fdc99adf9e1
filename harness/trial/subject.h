// A subject is what a test tries: a kernel, a whole program or a model's chain. It makes one attempt at a
// time.
#pragma once

#include <functional>
#include <memory>

#include "core/outcome.h"
#include "core/result.h"
#include "core/variant.h"

namespace kcheck {

enum class Conditions {
  kUsual,  // The quickest: a worker that is in use, a program shared with other variants, a cached build.
  kOtherWorker,  // Another worker that is in use, and a build from source.
  kAlone,        // A fresh worker, and a program of its own.
  kUncached,     // The same, and built from nothing.
  kAsAtFirst,    // A fresh worker, with the usual program and cache.
};

// A layer of a model, as its chain ran it.
struct ChainLayer {
  Test test;
  Variant variant;
};

struct Attempt {
  Verdict verdict;
  Job job;                // As it would run alone; without rounds where it never got that far.
  Outcome outcome;        // After a pass with nothing to compare with, this holds the outputs.
  bool compared = false;  // The ranges of its rounds come from a reference or a peer.
  bool settled =
      false;          // Another attempt could only say the same: it is a prediction, or has been confirmed.
  bool lost = false;  // The worker was lost, and another may do better.
  bool assisted = false;  // It used a shared program or a cache, which may be the real cause.
  std::shared_ptr<const ChainLayer> layer;  // Where a chain stopped: the job is this layer's.
  // Of a whole program: gives each new finding of its result a dump under that folder.
  std::function<void(Result&, const Path&)> dump_findings;
};

class Subject {
 public:
  virtual ~Subject() = default;
  virtual Attempt Try(Conditions conditions) = 0;
  // Looks further into a confirmed failure, which may take experiments.
  virtual void Explain(Attempt& /*failure*/) {}
};

}  // namespace kcheck
