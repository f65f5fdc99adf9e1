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

// The devices that an oracle may use.
struct Runners {
  // Runs a reference kernel's job. Throws ToolError where it fails, or no device can run it.
  std::function<Outputs(const Job&)> reference;
  // Runs a job so many times on the emulator, in one new program. Nothing where a run is not clean.
  std::function<std::vector<Outputs>(const Job&, int runs)> emulate;
};

struct Check {
  Rounds rounds;
  bool compares = true;  // The ranges are answers. Otherwise they only show what depends on the poison.
  // Where a trivial wrong output would pass these ranges, which one.
  std::string blind_because;
  std::string remark;  // Added to a mismatch: what the outputs were compared with, where that is not plain.
  std::string note;    // Added to a pass.
  // Where it is set, it sees what the rounds gave, with their outputs, and may give the check that takes this
  // one's place. One with no rounds accepts that outcome.
  std::function<std::optional<Check>(const Job&, const Outcome&, const Runners&)> follow_up;
};

class Oracle {
 public:
  virtual ~Oracle() = default;
  // `machine` is the device that does the arithmetic. Throws where the reference cannot be had.
  virtual Check MakeCheck(const Profile& machine, const Runners& runners) const = 0;
  // Changes with anything that can change the check, but for the machine and what a user's program reads.
  virtual std::string Identity() const = 0;
};

// Adds to a failure where its outputs are wrong, and how.
void DescribeWrongElements(const Job& job, const Outcome& outcome, const Check& check, Verdict& verdict);

}  // namespace kcheck
