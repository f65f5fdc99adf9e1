// kcheck run
#include <fmt/core.h>

#include <algorithm>
#include <cstdio>
#include <set>

#include "core/text.h"
#include "harness/cli/baseline_options.h"
#include "harness/cli/command_line.h"
#include "harness/diagnosis/grouping.h"
#include "harness/loading/farm_file.h"
#include "harness/running/planning/inputs.h"
#include "harness/running/recorder.h"
#include "harness/running/runner.h"
#include "reports/closing.h"
#include "reports/results_file.h"
#include "reports/terminal.h"

namespace kcheck {
namespace {

// What a worker with a driver and its compiler loaded takes, before any buffer.
constexpr int64_t kWorkerBytes = int64_t{400} << 20;

struct RunArguments {
  BaselineOptions baseline;
  std::vector<std::string> paths, devices, filters, settings;
  std::string out = "kcheck-out";
  std::string farm;
  std::string shard = "1/1";
  bool resume = false;
  bool pairwise = false;
  int64_t sample = 0;
  int64_t seed = 1;
  double time_budget = 0;
  int jobs = 0;
  int probes = DiagnosisSettings().probe_budget;
  double build_timeout = RunOptions().build_timeout;
};

PlanSettings PlanSettingsOf(const RunArguments& arguments) {
  if (arguments.sample > kMaxListedSchedules)
    throw InputError("--sample may be " + WithCommas(kMaxListedSchedules) + " at most");
  PlanSettings plan{ParseSettings(arguments.settings),
                    arguments.filters,
                    {arguments.pairwise, arguments.sample, arguments.time_budget > 0,
                     static_cast<uint64_t>(arguments.seed)}};
  char extra = 0;
  if (std::sscanf(arguments.shard.c_str(), "%9d/%9d%c", &plan.shard, &plan.shards, &extra) != 2 ||
      plan.shard < 1 || plan.shard > plan.shards) {
    throw InputError(fmt::format("--shard takes I/N with I from 1 to N, not '{}'", arguments.shard));
  }
  return plan;
}

// Tells `kcheck report` which shards belong together. Folders are left out, since they differ between
// runners.
std::string PlanName(const std::vector<CaseFile>& cases, const RunArguments& arguments) {
  std::vector<std::string> parts = {
      Join(arguments.filters, " "), Join(arguments.settings, " "),
      fmt::format("{} {} {}", arguments.pairwise, arguments.sample, arguments.seed)};
  for (const std::string& device : arguments.devices) parts.push_back(Path(device).filename());
  for (const CaseFile& file : cases) {
    for (const Test& test : file.tests) {
      parts.push_back(test.name + " " + ToString(test.schedule));
      for (const Expression& rule : test.space.where) parts.push_back(rule.text());
      for (const Knob& knob : test.space.knobs) {
        for (const Value& value : knob.values) parts.push_back(knob.name + "=" + ToString(value));
      }
    }
  }
  return Hash(Join(parts, "\n"));
}

// A device that is missing leaves the run incomplete, but does not stop the others.
std::vector<Assignment> AssignTargets(const std::vector<PlannedTest>& tests,
                                      const std::vector<std::string>& chosen, TargetCatalog& catalog,
                                      Run& run) {
  std::map<std::string, std::vector<const Target*>> resolved;
  std::vector<Assignment> assignments;
  const std::vector<std::string> all = {"all"};
  for (const PlannedTest& planned : tests) {
    std::vector<const Target*>& targets = assignments.emplace_back(Assignment{&planned}).targets;
    for (const std::string& name : !chosen.empty()            ? chosen
                                   : !planned.devices.empty() ? planned.devices
                                                              : all) {
      const auto [entry, is_new] = resolved.try_emplace(name);
      const auto resolve = [&] { return catalog.Resolve(name); };
      try {
        if (is_new) entry->second = chosen.empty() ? At({planned.test.where.file}, resolve) : resolve();
      } catch (const ToolError& error) {
        fmt::print(stderr, "kcheck: {}\n", error.what());
        run.notes.push_back(fmt::format("nothing ran on '{}': {}", name, error.what()));
        run.complete = false;
      }
      for (const Target* target : entry->second) {
        if (std::count(targets.begin(), targets.end(), target) == 0) targets.push_back(target);
      }
    }
  }
  return assignments;
}

void NoteWhatIsLeftOut(const std::vector<PlannedTest>& tests, Run& run) {
  int64_t unsupported = 0;
  for (const PlannedTest& planned : tests) {
    if (!planned.coverage.empty()) run.notes.push_back(planned.test.name + ": " + planned.coverage);
    unsupported += planned.test.unsupported.empty() ? 0 : 1;
  }
  if (unsupported == 0) return;
  run.notes.push_back(Counted(unsupported, "part") + " could not be checked; the skipped results say why");
  run.complete = false;
}

int RunCases(const RunArguments& arguments) {
  const Clock::time_point start = Clock::now();
  const PlanSettings plan = PlanSettingsOf(arguments);
  const int64_t memory = AvailableMemory() / 2;
  const int threads = arguments.jobs > 0
                          ? arguments.jobs
                          : static_cast<int>(std::clamp<int64_t>(memory / kWorkerBytes, 1, UsableCores()));
  Inputs inputs = LoadInputs(arguments.paths, plan.settings);
  const std::string plan_name = PlanName(inputs.cases, arguments);
  const Baseline baseline = arguments.baseline.Read();
  const std::vector<PlannedTest> tests = Plan(std::move(inputs.cases), plan);
  size_t variants = 0;
  std::set<std::pair<std::string, std::string>> sweeps;
  for (const PlannedTest& planned : tests) {
    variants += planned.variants.size();
    if (planned.variants.size() > 1) sweeps.emplace(planned.test.where.file, planned.test.name);
  }

  TargetCatalog catalog(arguments.farm);
  catalog.StartWorkers(static_cast<int>(std::min<size_t>(threads, variants)));
  Run run{.complete = true,
          .shard = plan.shard,
          .shards = plan.shards,
          .notes = std::move(inputs.notes),
          .plan = plan_name};
  const std::vector<Assignment> assignments = AssignTargets(tests, arguments.devices, catalog, run);
  NoteWhatIsLeftOut(tests, run);
  size_t total = 0;
  for (const Assignment& assignment : assignments)
    total += assignment.planned->variants.size() * assignment.targets.size();

  Recorder recorder(arguments.out, arguments.resume, run);
  Workshop workshop{catalog, MemoryBudget(memory), arguments.build_timeout};
  bool interrupted = false;
  try {
    Terminal terminal(total, arguments.out);
    RunHooks hooks;
    hooks.on_result = [&](Result result) {
      ApplyBaseline(baseline, result);
      recorder.Add(result);
      terminal.Show(result, sweeps.contains({result.case_file, result.test}));
    };
    hooks.resumes = [&](const Result& wanted) {
      const bool resumed = recorder.Resume(wanted);
      if (resumed) terminal.SkipOver();
      return resumed;
    };
    hooks.out_of_time = [&] {
      ThrowIfInterrupted();
      return arguments.time_budget > 0 && SecondsSince(start) > arguments.time_budget;
    };
    RunAssignments(assignments, threads, workshop, {arguments.probes, arguments.out}, hooks);
  } catch (const Interrupted&) {
    interrupted = true;
  }

  run.results = recorder.Close(assignments);
  run.groups = GroupFailures(run.results);
  run.complete &= !interrupted;
  catalog.NoteBoards(run);
  if (recorder.resumed() > 0)
    run.notes.push_back(Counted(recorder.resumed(), "result") + " came from the run that this one resumes");
  if (run.results.size() < total) {
    run.notes.push_back(fmt::format("{} with {} of {} planned results not run; --resume goes on from here",
                                    interrupted ? "interrupted" : "the time budget ran out",
                                    WithCommas(total - run.results.size()), WithCommas(total)));
  }
  arguments.baseline.Settle(baseline, run);
  WriteRun(run, arguments.out);
  fmt::print("{}", ClosingWords(run, arguments.out, SecondsSince(start)));
  catalog.cache().TrimNowAndThen();
  if (interrupted) throw Interrupted();
  return ExitCode(run);
}

}  // namespace

void AddRunCommand(CommandLine& line) {
  static RunArguments arguments;
  arguments.baseline.AddTo(
      line.Add("run", "Build, run and check tests; diagnose and dump those that fail",
               "kcheck run cases/ssd.yaml\n"
               "kcheck run cases --device cpu --device mali-t860 --filter 'conv*'\n"
               "kcheck run gemm.yaml --set TILE=2          # try a fix\n"
               "kcheck run kernels.cl --device videocore4  # a framework's source dump: built, not launched",
               [] { return RunCases(arguments); })
          .Option("cases", "PATH", arguments.paths, "Case files, folders of them, models, or .cl sources")
          .Option("-d,--device", "NAME", arguments.devices,
                  "cpu, gpu, all, oclgrind, a profile or its path, or a name from the farm file (default: "
                  "the case's list, else all)")
          .Option("--farm", "FILE", arguments.farm, kFarmOptionHelp)
          .Option("-o,--out", "DIR", arguments.out,
                  "Where results, reports and dumps go (default: kcheck-out)")
          .Option("--filter", "GLOB", arguments.filters, "Only the tests whose names match")
          .Option("--set", "NAME=VALUE", arguments.settings, "Pin a knob or change a param")
          .Option("--shard", "I/N", arguments.shard, "Run the Ith of N equal parts")
          .Flag("--resume", arguments.resume,
                "Keep the results in --out whose case and driver have not changed")
          .Flag("--pairwise", arguments.pairwise, "Sweep only enough to cover every pair of knob values")
          .Option("--sample", "N", arguments.sample, "Sweep only N random schedules of each test")
          .Option("--seed", "N", arguments.seed, "For --sample, --pairwise and --time-budget (default: 1)")
          .Option("--time-budget", "SECONDS", arguments.time_budget,
                  "Sweep in random order, and start nothing new after this long")
          .Option("--probes", "N", arguments.probes,
                  "The most runs that one diagnosis may take; 0 for none (default: 256)")
          .Option("--build-timeout", "SECONDS", arguments.build_timeout,
                  "The deadline of a build (default: 120, or the test's timeout if longer)")
          .Option("-j,--jobs", "N", arguments.jobs,
                  "Local workers (default: one for each core, as memory allows)"));
}

}  // namespace kcheck
