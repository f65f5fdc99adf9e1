// A variant's kernels on one target, checked by an oracle.
#pragma once

#include <functional>

#include "harness/oracles/oracle.h"
#include "harness/targets/target.h"
#include "harness/trial/subject.h"

namespace kcheck {

// A variant's place in a program that it shares with others.
struct SharedBuild {
  std::function<Job(Job)> redirected;
  std::function<void()> abandon;  // Tells the others that the program does not build.
};

struct KernelSettings {
  bool probe = false;
  std::optional<Cause> to_cure;  // For a probe: the cause of the failure that it should cure.
  std::string options;           // As the user wrote them.
  double build_timeout = RunOptions().build_timeout;
  std::optional<SharedBuild> shared;
  std::string too_large;  // Why its check does not fit in this machine's memory, if it does not.
  Runners runners;
  bool votes = false;  // Its outputs are wanted after a pass.
};

class KernelSubject : public Subject {
 public:
  KernelSubject(const Variant& variant, const Target& target, std::unique_ptr<Oracle> oracle,
                Sessions& sessions, KernelSettings settings);

  Attempt Try(Conditions conditions) override;
  void Explain(Attempt& failure) override;

 private:
  // The verdict, where there is one without running anything.
  std::optional<Verdict> Foresee();
  void Prepare();
  Outcome Run(const Job& job, RunOptions options) const;
  Outcome RunUnder(Conditions conditions, const Job& job, bool wants_outputs, bool& assisted);
  Verdict VerdictOn(const Attempt& attempt, const Experiment& experiment) const;

  const Variant& variant_;
  const Target& target_;
  std::unique_ptr<Oracle> oracle_;
  Sessions& sessions_;
  KernelSettings settings_;
  std::optional<Verdict> predicted_;
  std::optional<Check> check_;
  Rounds failed_;                         // Those that showed a failure, unless they are the check's first.
  std::string unchecked_because_, note_;  // Of the last attempt.
};

}  // namespace kcheck
