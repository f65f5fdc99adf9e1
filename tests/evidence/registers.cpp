// Holds the count of registers that a profile gets without Mesa against that of Mesa's compiler. An `op:`
// test gives its kernels at three seeded schedules, and any other test its own. Half of the tests, by a hash
// of their names, are fitted to; the figures for the other half show how well a fit holds.
//
//   build/registers_benchmark mali-t860 cases/ssd.yaml cases/resnet18.yaml captured/case.yaml
#include "harness/targets/registers.h"

#include <fmt/format.h>

#include <algorithm>
#include <random>
#include <set>

#include "core/source_tokens.h"
#include "core/text.h"
#include "devices/mesa/compiler.h"
#include "devices/mesa/trees.h"
#include "harness/diagnosis/limits.h"
#include "harness/loading/case_file.h"
#include "harness/loading/profile_file.h"
#include "harness/planning/plan.h"
#include "harness/running/prepare.h"
#include "kernels/generator.h"

namespace kcheck {
namespace {

constexpr int kSchedules = 3;
constexpr double kMostHopeful = 0.015;

struct Sample {
  AllocatedRegisters allocated;
  int64_t counted = 0;
  bool generated = false;
};
using Samples = std::vector<Sample>;

Bindings RandomSchedule(const kernels::ScheduleSpace& space, std::mt19937& random) {
  while (true) {
    Bindings schedule;
    for (const Knob& knob : space.knobs) schedule[knob.name] = knob.values[random() % knob.values.size()];
    const auto holds = [&](const Expression& rule) { return rule.Evaluate(schedule) != 0; };
    if (std::all_of(space.where.begin(), space.where.end(), holds)) return schedule;
  }
}

std::vector<Job> JobsOf(const Test& test, std::mt19937& random) {
  const auto* subject = std::get_if<BuiltInOperator>(&test.subject);
  if (subject == nullptr) {
    const PlannedTest planned = std::move(Plan({{.tests = {test}}}, {}).at(0));
    return {MakeVariant(planned.test, planned.variants.at(0)).job};
  }
  Operation operation = subject->operation;
  for (const BufferSpec& input : test.buffers)
    operation.inputs.push_back({input.element, Evaluate(input.shape, test.space.params)});
  const kernels::ScheduleSpace space = kernels::SpaceOf(operation);
  std::vector<Job> jobs = {kernels::Generate(operation, space.defaults).job};
  while (jobs.size() < kSchedules)
    jobs.push_back(kernels::Generate(operation, RandomSchedule(space, random)).job);
  // Those that only change a layout are trivial, and all alike.
  for (Job& job : jobs) {
    std::vector<std::string_view> kept;
    for (const Launch& launch : job.launches) {
      if (!Contains(launch.kernel, "pack_")) kept.emplace_back(launch.kernel);
    }
    job.source = IsolateKernels(job.source, kept);
  }
  return jobs;
}

void Measure(const Test& test, const Job& job, const Profile& board, Samples& samples) {
  const std::map<std::string, AllocatedRegisters> allocated = AllocateRegisters(job, board);
  if (allocated.empty()) return;
  const mesa::Build build =
      mesa::Compile(board.registers_from, job.source, job.options, kOfflineBuildSeconds);
  for (const KernelFigures& kernel : build.outcome.kernels) {
    if (!kernel.registers || !allocated.contains(kernel.kernel)) continue;
    const Sample& sample =
        samples.emplace_back(Sample{allocated.at(kernel.kernel), kernel.registers.value_or(0),
                                    std::holds_alternative<BuiltInOperator>(test.subject)});
    fmt::print("{}\t{}\t{}\t{}\t{}\t{}\n", test.name, Hash(job.source + job.options), kernel.kernel,
               sample.allocated.own, sample.allocated.shared, sample.counted);
  }
  std::fflush(stdout);
}

struct Tally {
  int agreeing = 0;
  int hopeful = 0;
};

// On whether the device's largest work-group fits.
Tally TallyOf(const Samples& samples, const Profile& board) {
  const auto fits = [&](int64_t registers) {
    return WorkItemsFor(registers, board) >= board.max_work_group_size;
  };
  Tally tally;
  for (const Sample& sample : samples) {
    const bool estimated = fits(FittedRegisters(sample.allocated, board)), real = fits(sample.counted);
    tally.agreeing += estimated == real ? 1 : 0;
    tally.hopeful += estimated && !real ? 1 : 0;
  }
  return tally;
}

// The constant and the share of shared registers that agree most while they are seldom too hopeful. One
// threshold cannot tell the slope too, so that stays the profile's.
std::vector<double> BestFit(const Samples& samples, Profile board) {
  std::vector<double> best = board.register_fit;
  int most = -1;
  for (int hundredths = 0; hundredths <= 30; ++hundredths) {
    for (int tenths = -80; tenths < 160; ++tenths) {
      board.register_fit = {tenths / 10.0, best.at(1), hundredths / 100.0};
      const Tally tally = TallyOf(samples, board);
      if (tally.hopeful <= kMostHopeful * static_cast<double>(samples.size()) && tally.agreeing > most)
        std::tie(most, best) = std::pair(tally.agreeing, board.register_fit);
    }
  }
  return best;
}

void Compare(const std::string& name, const std::vector<std::string>& files) {
  const Profile board = FindProfile(name).value_or(Profile{});
  if (const auto missing = mesa::WhyMissing(board.registers_from)) throw ToolError(*missing);
  std::mt19937 random(1);
  std::array<Samples, 2> halves;
  std::set<std::string> seen;
  for (const std::string& file : files) {
    for (const Test& test : LoadCaseFile(file, {}).tests) {
      for (const Job& job : JobsOf(test, random)) {
        if (seen.insert(job.source + job.options).second)
          Measure(test, job, board, halves[HashNumber(test.name) % 2]);
      }
    }
  }
  Profile refitted = board;
  refitted.register_fit = BestFit(halves[0], board);
  for (const Profile& fitted : {board, refitted}) {
    for (const size_t half : {0, 1}) {
      const Tally tally = TallyOf(halves[half], fitted);
      fmt::print(
          "[{}] on the {} half, {} kernels of which {} are generated: agrees on {}, too hopeful on {}\n",
          fmt::join(fitted.register_fit, ", "), half == 0 ? "fitted" : "other", halves[half].size(),
          std::ranges::count_if(halves[half], &Sample::generated), tally.agreeing, tally.hopeful);
    }
  }
}

}  // namespace
}  // namespace kcheck

int main(int argc, char** argv) {
  try {
    if (argc < 3) throw kcheck::InputError("name a profile, and case files");
    kcheck::Compare(argv[1], {argv + 2, argv + argc});
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
  }
}
