#include "harness/running/prepare.h"

#include "core/features.h"
#include "harness/loading/farm_file.h"
#include "harness/loading/profile_file.h"
#include "harness/oracles/binding.h"
#include "harness/planning/variant.h"

namespace kcheck {
namespace {

Variant BoundVariant(const Test& test, const Schedule& schedule, bool reduce) {
  if (IsBuiltIn(test)) At(test.where, [&] { RequireValid(OperationOf(test, test.space.Bind(schedule))); });
  Variant variant = DescribeVariant(test, schedule, reduce);
  BindReference(variant);
  return variant;
}

}  // namespace

std::vector<PlannedTest> CheckedPlan(std::vector<CaseFile> cases, const PlanSettings& settings) {
  std::vector<PlannedTest> tests = Plan(std::move(cases), settings);
  for (const PlannedTest& planned : tests) {
    if (!planned.test.unsupported.empty()) continue;
    for (const Schedule& schedule : planned.variants) BoundVariant(planned.test, schedule, false);
    RequireKernelNamed(planned.test);
  }
  return tests;
}

VariantSettings SettingsFor(const Target& target) {
  return {!target.abilities().runs_full_size, FeatureMacros(target.profile(), {})};
}

Variant MakeVariant(const Test& test, const Schedule& schedule, const VariantSettings& settings) {
  Variant variant = BoundVariant(test, schedule, settings.reduce);
  AddSources(variant, settings.device_macros);
  return variant;
}

CatalogFiles ReadCatalogFiles(const std::string& farm_file) {
  return {LoadFarmFile(farm_file), FindProfile, ShippedProfiles};
}

}  // namespace kcheck
