// Shrinks a source with C-Vise. Its own list of passes is mostly for C++, and each try costs a build, so it
// is given a short one.
#include <fmt/core.h>

#include "core/embedded.h"
#include "core/text.h"
#include "harness/running/failure_dump.h"
#include "harness/shrinking/shrink_steps.h"

namespace kcheck {

EmbeddedFiles ShrinkFiles();

namespace {

// C-Vise runs this on each candidate. It needs a dump to take the options and the launches from.
std::string InterestingnessTest(Candidate candidate, const ShrinkContext& context, const Path& folder) {
  AddRounds(candidate.attempt, candidate.variant, context.trial);
  const Path dump = WriteDump(DumpOf({.test = "candidate", .verdict = candidate.attempt.verdict},
                                     candidate.attempt, candidate.variant, context.trial.target),
                              folder);
  return fmt::format(
      "#!/bin/sh\nexec {} shrink {} --device {} --build-timeout {} --try kernel.cl --signature {}\n",
      ShellQuote(std::filesystem::read_symlink("/proc/self/exe").string()),
      ShellQuote((folder / dump).string()), ShellQuote(context.device), context.settings.build_timeout,
      ShellQuote(candidate.attempt.verdict.signature));
}

}  // namespace

std::optional<std::string> ShrinkSource(Candidate& candidate, const ShrinkContext& context) {
  const Verdict& failure = candidate.attempt.verdict;
  Candidate best = BuildOnly(candidate);
  context.Try(best);
  if (!FailsAlike(best, candidate)) {
    if (FactsOf(failure.cause.value()).stage == CauseFacts::Stage::kResources) {
      throw InputError(
          fmt::format("a {} failure at the launch has nothing to shrink; its REPORT.md says what would fit",
                      Name(failure.cause.value_or(Cause::kOutOfResources))));
    }
    // Some drivers compile at the launch. A kernel that loses its loop's end must not hold up the search.
    best = candidate;
    best.attempt.job.timeout = best.variant.job.timeout = std::min(best.variant.job.timeout, 5.0);
  }
  if (!FindOnPath("cvise")) throw ToolError("shrinking a source needs C-Vise: apt install cvise");

  const TemporaryFolder folder;
  const std::string source = best.variant.job.source;
  WriteFile(folder.path() / "kernel.cl", source);
  WriteFile(folder.path() / "passes.json", EmbeddedText(ShrinkFiles(), "cvise_passes.json"));
  WriteFile(folder.path() / "test.sh", InterestingnessTest(best, context, folder.path()));
  std::filesystem::permissions(folder.path() / "test.sh", std::filesystem::perms::owner_all);
  // A board takes one job at a time.
  const int width = context.trial.target.abilities().remote_slots > 0 ? 1 : UsableCores();
  const Finished done = RunToEnd(
      {.argv = {"cvise", "--n", std::to_string(width), "--tidy", "--skip-key-off", "--shaddap", "--timeout",
                std::to_string(static_cast<int64_t>(2 * context.settings.build_timeout) + 30),
                "--pass-group-file", "passes.json", "test.sh", "kernel.cl"},
       .folder = folder.path(),
       .environment = {{"TMPDIR", folder.path()}}},
      std::chrono::duration<double>(context.deadline - Clock::now()).count());

  // Whatever way it ended, the file is the best so far, and counts only once it has failed here too.
  best.variant.job.source = ReadTextFile(folder.path() / "kernel.cl");
  if (best.variant.job.source == source && !done.exit.ok() && !done.exit.timed_out) {
    throw ToolError(fmt::format("C-Vise {}:\n{}{}", Describe(done.exit), done.output, done.errors));
  }
  context.Try(best);
  if (!FailsAlike(best, candidate) || best.variant.job.source.size() >= source.size()) return std::nullopt;
  candidate = std::move(best);
  return fmt::format("the source went from {} to {} bytes{}", WithCommas(std::ssize(source)),
                     WithCommas(std::ssize(candidate.variant.job.source)),
                     done.exit.timed_out ? " before the time budget ran out" : "");
}

}  // namespace kcheck
