// Settles what a run will do: the variants of each test.
#pragma once

#include <string>
#include <vector>

#include "core/test.h"
#include "harness/planning/sweep.h"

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
};

// Throws InputError.
std::vector<PlannedTest> Plan(std::vector<CaseFile> cases, const PlanSettings& settings);

}  // namespace kcheck
