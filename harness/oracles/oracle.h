// An oracle: the inputs that a variant is run on, and the range that each output must fall in.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "core/outcome.h"
#include "core/profile.h"
#include "core/result.h"
#include "core/variant.h"

namespace kcheck {

using Rounds = std::vector<Round>;
// By buffer; null for those that are no outputs.
using Outputs = std::vector<Blob>;

// What the emulator gave. There are no runs unless all were clean.
struct Emulated {
  std::vector<Outputs> runs;
  std::vector<Finding> findings;  // Faults of the kernel that hold on any device.
  std::string why_not;
};

// The devices that an oracle may use.
struct Runners {
  // Runs a reference kernel's job. Throws ToolError where it fails, or no device can run it.
  std::function<Outputs(const Job&)> reference;
  // Runs a job so many times on the emulator, in one new program.
  std::function<Emulated(const Job&, int runs)> emulate;
};

class Expected;

// A round on one of the input sets. It is a job of its own, so that its outputs come back.
struct FurtherRound {
  Round round;
  std::shared_ptr<Expected> expected;
};

struct Check {
  Rounds rounds;
  bool compares = true;  // The ranges are answers. Otherwise they only show what depends on the poison.
  // Where a trivial wrong output would pass these ranges, which one.
  std::string blind_because;
  std::string remark;  // Added to a mismatch: what the outputs were compared with, where that is not plain.
  std::string note;    // Added to a pass.
  std::shared_ptr<Expected> expected;  // For the first round. Null where its ranges are final.
  std::vector<FurtherRound> further;
  // Gives one more round, whose ranges follow from what the last of `rounds` gave.
  std::function<std::optional<Round>(const Job&, Round, const Outputs&)> next_round;
};

class Oracle {
 public:
  virtual ~Oracle() = default;
  // `machine` is the device that does the arithmetic. Throws where the reference cannot be had.
  virtual Check MakeCheck(const Profile& machine, const Runners& runners) const = 0;
  // Changes with anything that can change the check, but for the machine and what a user's program reads.
  virtual std::string Identity() const = 0;
};

// What came of a check.
struct Checked {
  Job job;  // With the rounds that `outcome` is of. After a pass, all that were run.
  Outcome outcome;
  std::string unchecked_because;
  std::string note;         // For the verdict's details.
  bool is_own_job = false;  // It failed on rounds other than the check's unchanged first ones.
};

using RunJob = std::function<Outcome(const Job&, bool wants_outputs)>;
// Runs each round, and holds its outputs against ranges as narrow as rounding allows.
Checked RunCheck(const Check& check, const Job& job, const RunJob& run, const Runners& runners);

// Adds to a failure where its outputs are wrong, and how.
void DescribeWrongElements(const Job& job, const Outcome& outcome, const Check& check, Verdict& verdict);

}  // namespace kcheck
