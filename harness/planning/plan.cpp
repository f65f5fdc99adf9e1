#include "harness/planning/plan.h"

#include <fmt/core.h>
#include <fnmatch.h>

#include <algorithm>
#include <set>

#include "core/text.h"
#include "harness/planning/variant.h"
#include "kernels/generator.h"

namespace kcheck {
namespace {

using Pins = std::vector<std::optional<int>>;

std::optional<size_t> KnobIndex(const Space& space, std::string_view name) {
  for (size_t i = 0; i < space.knobs.size(); ++i) {
    if (space.knobs[i].name == name) return i;
  }
  return std::nullopt;
}

size_t RequireKnob(const Space& space, const std::string& name, const Location& where) {
  if (const auto index = KnobIndex(space, name)) return *index;
  std::vector<std::string> names;
  names.reserve(space.knobs.size());
  for (const Knob& knob : space.knobs) names.push_back(knob.name);
  throw InputError(where, UnknownName("knob", name, names));
}

bool Lists(const Knob& knob, const Value& value) {
  return std::find(knob.values.begin(), knob.values.end(), value) != knob.values.end();
}

// A value that the list lacks joins it: in its place where the list is in order, else last.
int PlaceValue(Knob& knob, const Value& value) {
  std::vector<Value>& values = knob.values;
  if (!Lists(knob, value)) {
    const bool ordered = std::is_sorted(values.begin(), values.end());
    values.insert(ordered ? std::lower_bound(values.begin(), values.end(), value) : values.end(), value);
  }
  return static_cast<int>(std::find(values.begin(), values.end(), value) - values.begin());
}

// Gives the test the generator's knobs. Returns the defaults of those that the case does not sweep.
Bindings AdoptGeneratorKnobs(Test& test) {
  kernels::ScheduleSpace offered =
      At(test.where, [&] { return kernels::SpaceOf(OperationOf(test, test.space.params)); });
  std::vector<Knob> listed = std::exchange(test.space.knobs, std::move(offered.knobs));
  for (Knob& knob : listed) {
    offered.defaults.erase(knob.name);
    test.space.knobs[RequireKnob(test.space, knob.name, test.where)].values = std::move(knob.values);
  }
  test.space.where.insert(test.space.where.end(), offered.where.begin(), offered.where.end());
  return offered.defaults;
}

Pins PinKnobs(Test& test, const Bindings& settings) {
  const bool generated = IsBuiltIn(test);
  Bindings chosen = generated ? AdoptGeneratorKnobs(test) : Bindings();
  for (const auto& [name, value] : test.schedule) {
    const Knob& knob = test.space.knobs[RequireKnob(test.space, name, test.schedule_where)];
    if (!generated && !Lists(knob, value)) {
      throw InputError(test.schedule_where,
                       fmt::format("{} is not among the values of the knob {}", ToString(value), name));
    }
    chosen[name] = value;
  }
  for (const auto& [name, value] : settings) chosen[name] = value;

  Pins pins(test.space.knobs.size());
  for (const auto& [name, value] : chosen) {
    if (const auto index = KnobIndex(test.space, name))
      pins[*index] = PlaceValue(test.space.knobs[*index], value);
  }
  return pins;
}

void ChooseVariants(PlannedTest& planned, const PlanSettings& settings) {
  Test& test = planned.test;
  for (const auto& setting : settings.settings) {
    if (test.space.params.contains(setting.first)) test.set_params.emplace_back(setting);
  }
  if (!test.unsupported.empty()) {
    test.space.knobs.clear();
    planned.variants = {{}};
    return;
  }
  const Pins pins = PinKnobs(test, settings.settings);
  Sweep sweep = At(test.where, [&] { return ChooseSchedules(test.space, pins, settings.sweep); });
  if (sweep.schedules.empty()) {
    std::vector<std::string> rules;
    rules.reserve(test.space.where.size());
    for (const Expression& rule : test.space.where) rules.push_back(rule.text());
    throw InputError(test.schedule.empty() ? test.where : test.schedule_where,
                     fmt::format("no schedule of '{}' was found that meets its `where` rules: {}", test.name,
                                 Join(rules, "; ")));
  }
  for (const Schedule& schedule : sweep.schedules) {
    for (const Expectation& expected : test.expectations) {
      if (expected.when) expected.when->Evaluate(test.space.Bind(schedule));
    }
  }
  planned.variants = std::move(sweep.schedules);
  planned.coverage = std::move(sweep.coverage);
}

bool PassesFilters(const std::string& name, const std::vector<std::string>& filters) {
  return filters.empty() || std::any_of(filters.begin(), filters.end(), [&](const std::string& filter) {
           return filter == name || fnmatch(filter.c_str(), name.c_str(), 0) == 0;
         });
}

void RequireSettingsUsed(const std::vector<PlannedTest>& tests, const Bindings& settings) {
  std::set<std::string> known;
  for (const PlannedTest& planned : tests) {
    for (const auto& param : planned.test.space.params) known.insert(param.first);
    for (const Knob& knob : planned.test.space.knobs) known.insert(knob.name);
  }
  for (const auto& [name, value] : settings) {
    if (!tests.empty() && !known.contains(name)) {
      throw InputError("--set: " + UnknownName("param or knob", name, {known.begin(), known.end()}));
    }
  }
}

}  // namespace

std::vector<PlannedTest> Plan(std::vector<CaseFile> cases, const PlanSettings& settings) {
  std::vector<PlannedTest> tests;
  for (CaseFile& file : cases) {
    for (Test& test : file.tests) {
      if (!PassesFilters(test.name, settings.filters)) continue;
      ChooseVariants(tests.emplace_back(PlannedTest{.test = std::move(test), .devices = file.devices}),
                     settings);
    }
  }
  RequireSettingsUsed(tests, settings.settings);
  return tests;
}

}  // namespace kcheck
