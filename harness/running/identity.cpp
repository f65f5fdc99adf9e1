#include "harness/running/identity.h"

#include <set>

#include "core/digest.h"
#include "core/text.h"
#include "core/version.h"
#include "harness/oracles/oracles.h"
#include "harness/running/prepare.h"

namespace kcheck {
namespace {

void AddSchedules(const std::vector<Schedule>& schedules, Digest& digest) {
  for (const Schedule& schedule : std::set(schedules.begin(), schedules.end()))
    digest.Add(Shape(schedule.begin(), schedule.end()));
}

void AddWork(const Variant& variant, const Oracle& oracle, Digest& digest) {
  digest.Add(variant.job).Add(oracle.Identity()).Add(variant.test->required_extensions);
}

// The words, and the files of the case's folder that they name.
void AddCommand(const std::vector<std::string>& argv, const Path& folder, Digest& digest) {
  digest.Add(argv);
  for (const std::string& word : argv) {
    if (std::error_code ignored;
        Path(word).is_relative() && std::filesystem::is_regular_file(folder / word, ignored))
      digest.AddFile(folder / word);
  }
}

// Enough variants to read every file and expression of the test: the first with each value of each knob.
std::vector<Schedule> Representatives(const PlannedTest& planned) {
  std::vector<Schedule> chosen;
  std::set<std::pair<size_t, int>> seen;
  for (const Schedule& schedule : std::set(planned.variants.begin(), planned.variants.end())) {
    bool is_new = chosen.empty();
    for (size_t knob = 0; knob < schedule.size(); ++knob) is_new |= seen.emplace(knob, schedule[knob]).second;
    if (is_new) chosen.push_back(schedule);
  }
  // A generator may take seconds, and its own files count instead.
  if (HasGenerator(planned.test)) chosen.resize(1);
  return chosen;
}

void AddSourcesOf(const PlannedTest& planned, Digest& digest) {
  const Test& test = planned.test;
  if (!test.unsupported.empty()) return;
  if (const auto* program = std::get_if<WholeProgram>(&test.subject)) {
    for (const auto& [name, value] : test.space.params) digest.Add(name).Add(ToString(value));
    return AddCommand(program->argv, test.folder, digest);
  }
  if (const auto* generator = std::get_if<SourceGenerator>(&test.subject))
    AddCommand(generator->argv, test.folder, digest);
  if (const auto* command = std::get_if<CommandReference>(&test.reference))
    AddCommand(command->argv, test.folder, digest);
  for (const Schedule& schedule : Representatives(planned)) {
    const auto add = [&] {
      const Variant variant = MakeVariant(test, schedule);
      AddWork(variant, *OracleFor(variant), digest);
    };
    Guarded(add, [](const char* /*why*/) { /* The shard that has this variant reports it. */ });
  }
}

}  // namespace

std::string TestIdentity(const PlannedTest& planned) {
  const Test& test = planned.test;
  Digest digest = Digest().Add(Version()).Add(test.name);
  for (const Knob& knob : test.space.knobs) {
    digest.Add(knob.name);
    for (const Value& value : knob.values) digest.Add(ToString(value));
  }
  for (const Expression& rule : test.space.where) digest.Add(rule.text());
  if (LacksReference(test)) AddSchedules(planned.variants, digest);
  return digest.Hex();
}

std::string WorkIdentity(const Variant& variant, const std::string& test_identity) {
  const Test& test = *variant.test;
  Digest digest = Digest().Add(test_identity);
  const auto* program = std::get_if<WholeProgram>(&test.subject);
  if (program == nullptr) {
    AddWork(variant, *OracleFor(variant), digest);
    return digest.Hex();
  }
  digest.Add(program->argv).Add(program->network_identity).Add(test.timeout).Add(test.required_extensions);
  for (const auto& [name, value] : variant.bindings) digest.Add(name).Add(ToString(value));
  // A chain's kernels are made only as it runs, by this program.
  if (program->network) digest.AddFile("/proc/self/exe");
  return digest.Hex();
}

bool RunsUsersProgram(const Test& test) {
  return IsProgram(test) || std::holds_alternative<CommandReference>(test.reference);
}

std::string PlanIdentity(const std::vector<PlannedTest>& tests, const std::vector<std::string>& devices,
                         bool with_sources) {
  Digest digest;
  std::set<std::string> names(devices.begin(), devices.end());
  for (const PlannedTest& planned : tests) {
    digest.Add(TestIdentity(planned));
    AddSchedules(planned.variants, digest);
    if (with_sources) AddSourcesOf(planned, digest);
    if (devices.empty()) names.insert(planned.devices.begin(), planned.devices.end());
  }
  for (const std::string& name : names) {
    std::error_code ignored;
    digest.Add(Path(name).filename().string());
    if (std::filesystem::is_regular_file(name, ignored)) digest.AddFile(name);
  }
  return digest.Hex();
}

}  // namespace kcheck
