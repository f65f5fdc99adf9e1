// Joins planning with the oracles and the user's files: what a run needs before anything is tried.
#pragma once

#include <memory>
#include <vector>

#include "core/variant.h"
#include "harness/planning/plan.h"
#include "harness/targets/catalog.h"

namespace kcheck {

// Plans, and finds the faults of every variant's input. Runs no program of the user's. Throws InputError.
std::vector<PlannedTest> CheckedPlan(std::vector<CaseFile> cases, const PlanSettings& settings);

struct VariantSettings {
  bool reduce = false;
  std::string device_macros;
};
VariantSettings SettingsFor(const Target& target);

// Throws InputError where the sizes do not work out, and ToolError where the test's own generator fails.
Variant MakeVariant(const Test& test, const Schedule& schedule, const VariantSettings& settings = {});

// Without a farm file, that of $KCHECK_FARM is read, if any.
CatalogFiles ReadCatalogFiles(const std::string& farm_file = {});

}  // namespace kcheck
