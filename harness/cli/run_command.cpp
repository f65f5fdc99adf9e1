// kcheck run
#include <fmt/core.h>

#include <algorithm>
#include <cstdio>
#include <set>

#include "core/available_memory.h"
#include "core/text.h"
#include "harness/capture/program_subject.h"
#include "harness/capture/watched_program.h"
#include "harness/cli/baseline_options.h"
#include "harness/cli/command_line.h"
#include "harness/cli/inputs.h"
#include "harness/diagnosis/grouping.h"
#include "harness/loading/farm_file.h"
#include "harness/models/chain.h"
#include "harness/planning/shards.h"
#include "harness/running/completeness.h"
#include "harness/running/identity.h"
#include "harness/running/timing.h"
#include "reports/closing.h"
#include "reports/details.h"
#include "reports/known_findings.h"
#include "reports/old_dumps.h"
#include "reports/output_folder.h"
#include "reports/terminal.h"

namespace kcheck {
namespace {

// What a worker with a driver and its compiler loaded takes, before any buffer.
constexpr int64_t kWorkerBytes = int64_t{400} << 20;
// With --time, the share of --time-budget that goes to checking.
constexpr double kCheckingShare = 2.0 / 3;

struct RunArguments {
  BaselineOptions baseline;
  std::vector<std::string> paths, program, devices, filters, settings, sources;
  std::string out = "kcheck-out";
  std::string farm, against;
  std::string shard = "1/1";
  bool resume = false;
  bool pairwise = false;
  bool time = false;
  int64_t sample = 0;
  int64_t seed = 1;
  double time_budget = 0;
  int jobs = 0;
  int probes = RunSettings().probe_budget;
  double build_timeout = RunOptions().build_timeout;
};

PlanSettings PlanSettingsOf(const RunArguments& arguments) {
  if (arguments.sample > kMaxListedSchedules)
    throw InputError("--sample may be " + WithCommas(kMaxListedSchedules) + " at most");
  return {ParseSettings(arguments.settings),
          arguments.filters,
          {arguments.pairwise, arguments.sample, arguments.time_budget > 0,
           static_cast<uint64_t>(arguments.seed)}};
}

Run RunOfShard(const std::string& shard) {
  Run run{.complete = true};
  char extra = 0;
  if (std::sscanf(shard.c_str(), "%9d/%9d%c", &run.shard, &run.shards, &extra) != 2 || run.shard < 1 ||
      run.shard > run.shards) {
    throw InputError(fmt::format("--shard takes I/N with I from 1 to N, not '{}'", shard));
  }
  return run;
}

// A device that is missing leaves the run incomplete, but does not stop the others.
std::vector<Assignment> AssignTargets(const std::vector<PlannedTest>& tests,
                                      const std::vector<std::string>& chosen, TargetCatalog& catalog,
                                      Run& run) {
  std::map<std::string, std::vector<const Target*>> resolved;
  std::vector<Assignment> assignments;
  for (const PlannedTest& planned : tests) {
    std::vector<const Target*>& targets = assignments.emplace_back(Assignment{&planned}).targets;
    for (const std::string& name : !chosen.empty()            ? chosen
                                   : !planned.devices.empty() ? planned.devices
                                                              : catalog.DefaultNames()) {
      const auto [entry, is_new] = resolved.try_emplace(name);
      const auto resolve = [&] { return catalog.Resolve(name); };
      try {
        if (is_new) entry->second = chosen.empty() ? At({planned.test.where.file}, resolve) : resolve();
      } catch (const ToolError& error) {
        fmt::print(stderr, "kcheck: {}\n", error.what());
        run.notes.push_back(fmt::format("nothing ran on '{}': {}", name, error.what()));
        run.complete = false;
      }
      if (entry->second.empty()) assignments.back().unreachable.push_back(name);
      for (const Target* target : entry->second) {
        if (std::count(targets.begin(), targets.end(), target) == 0) targets.push_back(target);
      }
    }
  }
  return assignments;
}

// A closed pipe, as after `head`, must not change the verdict.
void Say(std::FILE* stream, const std::string& text) { std::fputs(text.c_str(), stream); }

// A program for a board need not be on this machine.
void RequireLocalProgram(const std::string& name, const std::vector<Assignment>& assignments) {
  for (const Assignment& assignment : assignments) {
    const auto is_here = [](const Target* target) { return target->abilities().runs_programs_here; };
    if (std::ranges::any_of(assignment.targets, is_here)) capture::RequireProgram(name);
  }
}

// Null where none is named.
const Target* TargetToCompareWith(const std::string& name, const std::vector<PlannedTest>& tests,
                                  TargetCatalog& catalog) {
  if (name.empty()) return nullptr;
  if (!std::ranges::all_of(tests, IsProgram, &PlannedTest::test))
    throw InputError(
        "--against is for a program after '--' or a `command:` test; others have a `reference:`");
  const std::vector<const Target*> targets = catalog.Resolve(name);
  if (targets.size() != 1)
    throw InputError(fmt::format("--against takes one device, and '{}' is several", name));
  return targets[0];
}

void ShowAsTheyCome(const Test& test, const Baseline& baseline, ProgramConsole& console) {
  console.announce = [&](const Target& target) {
    Say(stderr, Printable(fmt::format("kcheck: running {} on {}\n", test.name, target.name())));
  };
  console.show = [&](const Target& target, std::vector<Finding> findings) {
    const Result result = BlankResult(test, {}, target.name());
    for (Finding& finding : findings) finding.known = IsKnownFinding(baseline, result, finding);
    Say(stderr, LiveFindings(findings));
  };
}

// Only a compiler can tell some faults of a case file.
bool ReportsBadInput(const Run& run) {
  std::set<std::string> messages;
  for (const Result& result : run.results) {
    if (result.verdict.bad_input) messages.insert(result.verdict.message);
  }
  for (const std::string& message : messages) fmt::print(stderr, "{}\n", Printable(message));
  return !messages.empty();
}

int RunCases(RunArguments arguments) {
  const Clock::time_point start = Clock::now();
  const bool has_program = !arguments.program.empty();
  if (has_program == !arguments.paths.empty())
    throw InputError("run takes either cases, or a program after '--'");
  // Standard output is then the program's alone.
  std::FILE* words = arguments.baseline.words = has_program ? stderr : stdout;
  const PlanSettings plan = PlanSettingsOf(arguments);
  Run run = RunOfShard(arguments.shard);
  const int64_t memory = AvailableMemory() / 2;
  if (has_program) arguments.jobs = 1;
  const int threads = arguments.jobs > 0
                          ? arguments.jobs
                          : static_cast<int>(std::clamp<int64_t>(memory / kWorkerBytes, 1, UsableCores()));
  std::vector<Path> sources = SourceFolders(arguments.sources);
  Inputs inputs =
      has_program ? InputsOfProgram(arguments.program) : LoadInputs(arguments.paths, plan.settings);
  run.notes = std::move(inputs.notes);
  const Baseline baseline = arguments.baseline.Read();
  std::vector<PlannedTest> tests = CheckedPlan(std::move(inputs.cases), plan);
  run.plan = PlanIdentity(tests, arguments.devices, run.shards > 1);
  KeepShard(tests, run.shard, run.shards);
  size_t variants = 0;
  std::set<std::pair<std::string, std::string>> sweeps;
  for (const PlannedTest& planned : tests) {
    variants += planned.variants.size();
    if (planned.variants.size() > 1) sweeps.emplace(planned.test.where.file, planned.test.name);
  }

  TargetCatalog catalog(ReadCatalogFiles(arguments.farm));
  catalog.StartWorkers(static_cast<int>(std::min<size_t>(threads, variants)));
  const std::vector<Assignment> assignments = AssignTargets(tests, arguments.devices, catalog, run);
  const Target* against = TargetToCompareWith(arguments.against, tests, catalog);
  size_t total = 0;
  for (const Assignment& assignment : assignments)
    total += assignment.planned->variants.size() * assignment.targets.size();

  ProgramConsole console{RepeatedInput(has_program ? total : 0)};
  if (has_program && !tests.empty()) {
    RequireLocalProgram(arguments.program[0], assignments);
    ShowAsTheyCome(tests[0].test, baseline, console);
  }

  ResultLog log(arguments.out, arguments.resume, run);
  RunResources resources{
      catalog, MemoryBudget(memory), arguments.build_timeout, {}, SourceTracer(std::move(sources))};
  bool interrupted = false;
  try {
    Terminal terminal(total, arguments.out, has_program);
    RunSettings settings{arguments.probes, arguments.out};
    settings.make_program = [&](const Variant& variant, const TrialContext& context) {
      const auto& network = std::get<WholeProgram>(variant.test->subject).network;
      return network ? MakeChainSubject(*network, variant, context)
                     : MakeProgramSubject(variant, context, console, against);
    };
    settings.apply_baseline = [&](Result& result) { ApplyBaseline(baseline, result); };
    settings.show = [&](const Result& result, bool resumed) {
      resumed ? terminal.SkipOver() : terminal.Show(result, sweeps.contains({result.case_file, result.test}));
    };
    settings.say = [&](const std::string& line) { terminal.Say(line); };
    double budget = arguments.time_budget * (arguments.time ? kCheckingShare : 1);
    settings.out_of_time = [&] {
      ThrowIfInterrupted();
      if (console.interrupted) throw Interrupted();
      return budget > 0 && SecondsSince(start) > budget;
    };
    if (arguments.time) PrepareToTime(assignments, settings);
    KeepUnreachable(assignments, settings, log, run);
    RunAssignments(assignments, threads, arguments.time_budget > 0, resources, settings, log);
    budget = arguments.time_budget;
    if (arguments.time) TimeAssignments(assignments, baseline, resources, settings, log, run);
  } catch (const Interrupted&) {
    interrupted = true;
  }

  // Half a program's run says nothing of what a baseline should hold.
  if (console.interrupted) arguments.baseline.update = false;
  interrupted |= console.interrupted;

  catalog.NoteBoards(run);
  Gather(assignments, interrupted, log, run);
  run.groups = GroupFailures(run.results);
  arguments.baseline.Settle(baseline, run, [&] {
    if (!interrupted) SetOldDumpsAside(arguments.out, log.DumpsOfOnlyEarlier(), arguments.paths, run);
    WriteRun(run, arguments.out);
    Say(words, ClosingWords(run, arguments.out, SecondsSince(start)));
  });
  catalog.cache().TrimNowAndThen();
  if (interrupted) throw Interrupted();
  return ReportsBadInput(run) ? 2 : ExitCode(run);
}

}  // namespace

void AddRunCommand(CommandLine& line) {
  static RunArguments arguments;
  arguments.baseline.AddTo(
      line.Add("run", "Check a program given after '--', or tests; diagnose and dump what fails",
               "kcheck run --device adreno-750 -- ./infer model.gguf\n"
               "kcheck run --device mali-g52 --baseline known.yaml -- pytest tests\n"
               "kcheck run --device adreno-750 --against cpu -- ./infer   # the first launch that differs\n"
               "kcheck run cases/ssd.yaml\n"
               "kcheck run cases --device cpu --device mali-t860 --filter 'conv*'\n"
               "kcheck run gemm.yaml --set TILE=2          # try a fix\n"
               "kcheck run gemm.yaml --device gpu --time   # the fastest right schedule\n"
               "kcheck run kernels.cl --device videocore4  # a framework's source dump: built, not launched",
               [] { return RunCases(arguments); })
          .Option("cases", "PATH", arguments.paths, "Case files, folders of them, models, or .cl sources")
          .Require("cases", false)
          .Option("-d,--device", "NAME", arguments.devices,
                  "cpu, gpu, all, emulator, oclgrind, a profile or its path, or a name from the farm file "
                  "(default: "
                  "the case's list, else all and emulator; for a program, emulator)")
          .Option("--against", "NAME", arguments.against,
                  "Compare each launch of a program with the same launch on this device")
          .Option("--sources", "DIR", arguments.sources, kSourcesOptionHelp)
          .Option("--farm", "FILE", arguments.farm, kFarmOptionHelp)
          .Option("-o,--out", "DIR", arguments.out,
                  "Where results, reports and dumps go (default: kcheck-out)")
          .Option("--filter", "GLOB", arguments.filters, "Only the tests whose names match")
          .Option("--set", "NAME=VALUE", arguments.settings, "Pin a knob or change a param")
          .Option("--shard", "I/N", arguments.shard, "Run the Ith of N equal parts")
          .Flag("--resume", arguments.resume,
                "Keep the results in --out whose case and driver have not changed")
          .Flag("--time", arguments.time,
                "Time what passes, and the fixes of what fails, on real devices and boards")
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
  line.TakeWordsAfterDashes("run", arguments.program);
}

}  // namespace kcheck
