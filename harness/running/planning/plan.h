// Settles what a run will do, and finds the faults of its input before anything runs.
#pragma once

#include <string>
#include <vector>

#include "core/test.h"
#include "harness/running/planning/sweep.h"

namespace kcheck {

struct PlannedTest {
  Test test;  // With a built-in operator, its space has the generator's knobs too.
  std::vector<Schedule> variants;
  std::string coverage;
  std::vector<std::string> devices;  // The case's own list.
};

struct PlanSettings {
  Bindings settings;  // --set
  std::vector<std::string> filters;
  SweepSettings sweep;
  int shard = 1;
  int shards = 1;
};

// Throws InputError. A test with no variant in this shard is left out.
std::vector<PlannedTest> Plan(std::vector<CaseFile> cases, const PlanSettings& settings);

// Whether its variants have only each other, or the CPU, to be compared with.
bool LacksReference(const Test& test);

}  // namespace kcheck
