#include "harness/shrinking/shrink.h"

#include <fmt/core.h>

#include "core/available_memory.h"
#include "core/text.h"
#include "harness/loading/case_file.h"
#include "harness/loading/profile_file.h"
#include "harness/running/failure_dump.h"
#include "harness/shrinking/shrink_steps.h"

namespace kcheck {
namespace {

namespace fs = std::filesystem;

Candidate LoadDumped(const Path& dump) {
  if (std::error_code ignored;
      !fs::exists(dump / "case.yaml", ignored) || !fs::exists(dump / "kernel.cl", ignored)) {
    throw InputError({dump}, "this is not a kernel's dump: it needs case.yaml and kernel.cl");
  }
  std::optional<Candidate> candidate = LoadCandidate(dump / "case.yaml", "", {});
  if (!candidate) throw InputError({dump / "case.yaml"}, "it has no test to run");
  return std::move(*candidate);
}

std::string DeviceOfDump(const ShrinkSettings& settings, const PlannedTest& planned, TargetCatalog& catalog) {
  std::string device =
      settings.device.empty() && !planned.devices.empty() ? planned.devices[0] : settings.device;
  if (!device.empty()) return device;
  const std::string name = FindProfile(Path(settings.dump) / "device.yaml").value_or(Profile{}).name;
  for (const Target* target : catalog.Local()) {
    if (target->profile().name == name) return target->name();
  }
  return "cpu";
}

void WithShrinkContext(const ShrinkSettings& settings,
                       const std::function<void(Candidate, const ShrinkContext&)>& work) {
  Candidate dumped = LoadDumped(settings.dump);
  TargetCatalog catalog(ReadCatalogFiles());
  const std::string device = DeviceOfDump(settings, *dumped.planned, catalog);
  const std::vector<const Target*> targets = catalog.Resolve(device);
  if (targets.size() != 1) throw InputError("shrinking takes one device; choose it with --device");
  RunResources resources{catalog, MemoryBudget(AvailableMemory() / 2), settings.build_timeout};
  ThreadPool::Run(1, 1, [&](size_t, PoolThread& thread) {
    work(std::move(dumped), {settings, {*targets[0], resources, thread.sessions()}, After(settings.seconds)});
  });
}

Path FolderForShrunk(const ShrinkSettings& settings) {
  const auto is_free = [](const Path& folder) {
    std::error_code ignored;
    return !fs::exists(folder, ignored) ||
           (fs::is_directory(folder, ignored) && fs::is_empty(folder, ignored));
  };
  if (!settings.out.empty()) {
    if (!is_free(settings.out)) throw InputError(settings.out + " is not empty; give --out a new folder");
    return settings.out;
  }
  const std::string stem = fs::proximate(fs::canonical(settings.dump).string() + "-shrunk");
  Path folder = stem;
  for (int number = 2; !is_free(folder); ++number) folder = fmt::format("{}-{}", stem, number);
  return folder;
}

void WriteShrunk(Candidate& candidate, const ShrinkContext& context, const Path& folder) {
  const Result result{.test = candidate.variant.test->name,
                      .device = context.trial.target.name(),
                      .driver = context.trial.target.Driver(),
                      .verdict = candidate.attempt.verdict};
  AddRounds(candidate.attempt, candidate.variant, context.trial);
  const TemporaryFolder scratch;
  const Path made =
      WriteDump(DumpOf(result, candidate.attempt, candidate.variant, context.trial.target), scratch.path());
  fs::create_directories(folder);
  fs::copy(scratch.path() / made, folder, fs::copy_options::recursive);
}

}  // namespace

void ShrinkContext::Try(Candidate& candidate) const {
  candidate.attempt = RunKernelTrial(candidate.variant, {.rules = {.probe = true, .uncached = true}}, trial);
  trial.resources.checks.Forget(candidate.planned->test);
}

std::optional<Candidate> LoadCandidate(const Path& case_file, const std::string& name,
                                       const Bindings& settings, bool reduce) {
  CaseFile file = LoadCaseFile(case_file, settings);
  std::erase_if(file.tests, [&](const Test& test) { return !name.empty() && test.name != name; });
  std::vector<PlannedTest> tests = CheckedPlan({std::move(file)}, {.settings = settings});
  if (tests.empty() || tests[0].variants.empty()) return std::nullopt;
  auto planned = std::make_shared<const PlannedTest>(std::move(tests[0]));
  return Candidate{planned, MakeVariant(planned->test, planned->variants[0], {.reduce = reduce})};
}

Candidate BuildOnly(Candidate candidate) {
  candidate.variant.job = {.source = candidate.variant.job.source, .options = candidate.variant.job.options};
  candidate.attempt = {};
  return candidate;
}

std::string ShrinkDump(const ShrinkSettings& settings) {
  std::string report;
  WithShrinkContext(settings, [&](Candidate candidate, const ShrinkContext& context) {
    const Path folder = FolderForShrunk(settings);
    context.Try(candidate);
    const Verdict first = candidate.attempt.verdict;
    if (!first.failed()) {
      throw ToolError(
          fmt::format("the dump does not fail on {} ({}{}); name the device that it fails on with --device",
                      context.trial.target.name(), Name(first.status),
                      first.message.empty() ? "" : ": " + first.message));
    }
    fmt::print("Shrinking {}: {}\n", Name(first.cause.value_or(Cause::kCrash)), first.message);
    std::fflush(stdout);
    const std::optional<std::string> change = FactsOf(first.cause.value()).stage == CauseFacts::Stage::kRun
                                                  ? ShrinkShapes(candidate, context)
                                                  : ShrinkSource(candidate, context);
    if (change) candidate.attempt.verdict.details.push_back("shrunk: " + *change);
    WriteShrunk(candidate, context, folder);
    const std::string gain = change.value_or("nothing smaller was found that fails the same way");
    // With a file added, it is the user's, and no later run clears it away.
    WriteFile(folder / "shrunk.txt", gain + "\n");
    report = fmt::format("{}\ndump  {}", gain, folder.string());
  });
  return report;
}

bool FailsAsDumped(const ShrinkSettings& settings, const Path& source) {
  bool alike = false;
  WithShrinkContext(settings, [&](Candidate candidate, const ShrinkContext& context) {
    candidate.variant.job.source = ReadTextFile(source);
    context.Try(candidate);
    alike = candidate.attempt.verdict.failed() && candidate.attempt.verdict.signature == settings.signature;
  });
  return alike;
}

}  // namespace kcheck
