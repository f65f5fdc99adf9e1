#include "harness/capture/program_judge.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>

#include "core/emulator_folder.h"
#include "core/emulator_pulse.h"
#include "core/source_tokens.h"
#include "core/text.h"
#include "devices/capture/recording.h"
#include "devices/recording/gaps.h"
#include "harness/capture/finding_dumps.h"
#include "harness/capture/program_prediction.h"
#include "harness/targets/program_verdict.h"

namespace kcheck::capture {
namespace {

Verdict Gap(std::string why) {
  return {.status = Status::kSkip, .left_out = true, .message = std::move(why)};
}

template <typename Value>
std::string SomeKeysOf(const std::map<std::string, Value>& map) {
  std::vector<std::string> keys;
  keys.reserve(map.size());
  for (const auto& entry : map) keys.push_back(entry.first);
  return SomeOf(std::move(keys));
}

bool PrintsFromKernels(const Recording& seen) {
  for (const std::string& program : seen.programs) {
    for (const RecordedUnit& unit : ReadUnits(seen, program)) {
      const auto prints = [&](const auto& header) { return CallsPrintf(seen.Blob(header.second)); };
      if (CallsPrintf(seen.Blob(unit.source)) || std::ranges::any_of(unit.includes, prints)) return true;
    }
  }
  return false;
}

class ProgramJudge {
 public:
  ProgramJudge(WatchedProgram watched, const Recording& seen, const Target& target)
      : watched_(std::move(watched)),
        seen_(seen),
        target_(target),
        findings_(std::move(watched_.found.findings)) {
    for (const RecordedLaunch& launch : seen.launches) {
      for (const uint64_t slot : launch.findings) {
        const auto found = watched_.found.by_slot.find(slot);
        if (found != watched_.found.by_slot.end()) launches.emplace(found->second, FaultyLaunch{&launch});
      }
    }
  }

  void Predict(SourceTracer& tracer) {
    ProgramPrediction prediction = PredictLaunches(seen_, target_, tracer);
    unpredicted_ = std::move(prediction.unpredicted);
    for (const PredictedFinding& each : prediction.findings) {
      const bool was_refused = !each.launch->failure.empty();
      if (was_refused && watched_.found.settled.contains({each.finding.kernel, each.finding.launch}))
        continue;
      // The profile explains a refused launch better than the emulator's code for it.
      const auto is_its_refusal = [&](const Finding& own) {
        return was_refused && own.cause == Cause::kApiMisuse && own.kernel == each.finding.kernel &&
               own.launch == each.finding.launch;
      };
      const auto refusal = std::ranges::find_if(findings_, is_its_refusal);
      if (refusal != findings_.end() && each.finding.fails()) {
        *refusal = each.finding;
        launches.emplace(refusal - findings_.begin(), FaultyLaunch{each.launch, each.verdict});
        continue;
      }
      const Addition added = AddFinding(each.finding, findings_);
      if (added.is_new) launches.emplace(added.index, FaultyLaunch{each.launch, each.verdict});
    }
  }

  void Compare(const Comparer& compare) {
    comparison_ = compare(seen_, findings_);
    for (Difference& difference : comparison_->differences) {
      if (difference.dump) dumps.emplace(findings_.size(), std::move(*difference.dump));
      findings_.push_back(difference.finding);
    }
  }

  Verdict Conclude(double timeout) const {
    if (watched_.interrupted) return FindingsSoFar();
    const std::optional<Verdict> cut = WhatCutItShort(timeout);
    Verdict verdict = cut ? Verdict() : JudgeProgram(watched_.exit, watched_.log, &seen_, target_.machine());
    // The program's behaviour depends on the profile that it was shown.
    if (target_.abilities().predicts) verdict.evidence = Evidence::kPredicted;
    if (!findings_.empty()) LeadWithFindings(verdict);
    if (const std::optional<Verdict> gap = cut ? cut : WhatWasLeftOut(verdict)) {
      if (!verdict.failed()) verdict = *gap;
      verdict.left_out = true;
      if (verdict.failed()) verdict.gap = gap->message;
    }
    if (!unpredicted_.empty()) {
      verdict.details.push_back(fmt::format("registers and the watchdog were not estimated for {}: {}",
                                            SomeKeysOf(unpredicted_), unpredicted_.begin()->second));
    }
    if (OwnFailureOf(verdict) && !watched_.found.refusals.empty())
      verdict.details.push_back("the last refusal: " + watched_.found.refusals.back());
    verdict.device_memory = watched_.found.peak;
    if (verdict.device_memory && target_.abilities().predicts)
      verdict.device_memory->limit = target_.profile().global_mem_size.value_or(0);
    verdict.magnitudes = watched_.found.magnitudes;
    verdict.findings = findings_;
    verdict.launched = {seen_.kernels.begin(), seen_.kernels.end()};
    verdict.launch_count = static_cast<int64_t>(seen_.launch_count);
    verdict.launch_order = seen_.launch_order;
    if (verdict.succeeded() && seen_.launch_count > 0) verdict.message = LaunchesInWords();
    if (comparison_) NoteComparison(*comparison_, verdict);
    if (!watched_.log.empty() && PrintsFromKernels(seen_)) verdict.printed = watched_.log;
    return verdict;
  }

  std::map<size_t, FaultyLaunch> launches;  // By finding.
  std::map<size_t, Dump> dumps;             // Likewise.

 private:
  std::string LaunchesInWords() const {
    return fmt::format("{} launch{} of {}", WithCommas(static_cast<int64_t>(seen_.launch_count)),
                       seen_.launch_count == 1 ? "" : "es", Counted(std::ssize(seen_.kernels), "kernel"));
  }

  void NoteComparison(const Comparison& comparison, Verdict& verdict) const {
    const bool is_all =
        comparison.passed_over.empty() && comparison.differences.empty() && comparison.gap.empty();
    const std::string agreed =
        fmt::format("{} agree{} with {}", is_all ? "all" : WithCommas(comparison.agreed),
                    !is_all && comparison.agreed == 1 ? "s" : "", comparison.other);
    if (verdict.succeeded()) {
      verdict.message += "; " + agreed;
    } else {
      verdict.details.push_back(LaunchesInWords() + "; " + agreed);
    }
    verdict.details.insert(verdict.details.end(), comparison.passed_over.begin(),
                           comparison.passed_over.end());
    if (is_all || !comparison.differences.empty()) verdict.numerics = Numerics::kChecked;
  }

  // The verdict after an interrupt. It is not `left_out`, so that no baseline can accept it.
  Verdict FindingsSoFar() const {
    Verdict verdict{.status = Status::kSkip, .message = "it was interrupted", .findings = findings_};
    if (std::ranges::any_of(findings_, &Finding::fails)) LeadWithFindings(verdict);
    return verdict;
  }

  // If something cut the program short, its exit status is not judged.
  std::optional<Verdict> WhatCutItShort(double timeout) const {
    // The message includes how it ended, so that a baseline which accepts it does not accept a later crash.
    if (!watched_.found.lacks.empty()) {
      return Gap(SkipForLack(Join(watched_.found.lacks, ", ")).message +
                 (watched_.exit.ok() ? "" : ", and the program " + Describe(watched_.exit)));
    }
    if (watched_.exit.timed_out && WasAdvancing((seen_.folder / kEmulatorPulseFile).c_str(), timeout))
      return TooSlowToEmulate(timeout);
    return std::nullopt;
  }

  std::optional<Verdict> WhatWasLeftOut(const Verdict& verdict) const {
    if (const auto elsewhere = seen_.missed.find(kMissedDevice); elsewhere != seen_.missed.end())
      return Gap(
          fmt::format("launches ran on {} instead, and were not checked", SomeKeysOf(elsewhere->second)));
    if (watched_.found.outlived) return Gap("a process that uses OpenCL outlived the program");
    if (watched_.found.cut_off && !OwnFailureOf(verdict))
      return Gap("a process ended during a launch, which was not checked");
    if (target_.abilities().checks_accesses && watched_.found.launches == 0 && !verdict.failed()) {
      // Baselines store this message, so it must not change.
      if (!target_.abilities().predicts) return Gap("it ran, but no launch was seen, so nothing was checked");
      return Gap(fmt::format("it ran, but cannot be held against the profile: no {} was seen",
                             seen_.build_count == 0 ? "OpenCL call" : "launch"));
    }
    if (!target_.abilities().launches_variants && !unpredicted_.empty())
      return Gap("the board's compiler was not asked about " + SomeKeysOf(unpredicted_));
    if (comparison_ && !comparison_->gap.empty()) return Gap(comparison_->gap);
    return std::nullopt;
  }

  // Whether the program only gave up at a refusal that a finding explains. The exit of a script or a suite
  // tells of its other children too.
  bool EndsAtFinding() const {
    const std::optional<Incident>& refusal = seen_.first_refusal;
    if (!refusal || refusal->survived || watched_.exit.timed_out) return false;
    const auto is_of_that_call = [&](const Finding& finding) {
      return finding.fails() && !finding.calls.empty() && finding.calls[0].what.starts_with(refusal->call) &&
             finding.host.process == watched_.command_line;
    };
    return std::ranges::any_of(findings_, is_of_that_call) ||
           std::ranges::any_of(launches, [&](const auto& each) {
             const RecordedLaunch& launch = *each.second.launch;
             return findings_[each.first].fails() && !launch.failure.empty() &&
                    launch.kernel == refusal->kernel && launch.caller.process == watched_.command_line;
           });
  }

  void LeadWithFindings(Verdict& verdict) const {
    const Finding& lead = LeadOf(findings_);
    if (verdict.failed() && !lead.fails()) return;
    if (verdict.failed() && !EndsAtFinding()) verdict.also = OwnFailureOf(verdict);
    if (!verdict.also) verdict.details.clear();
    verdict.status = lead.status;
    verdict.log = watched_.log;
    LeadWith(lead, verdict);
    const auto launch = launches.find(&lead - findings_.data());
    const Verdict figures =
        launch != launches.end() ? launch->second.predicted.value_or(Verdict()) : Verdict();
    verdict.needed = figures.needed;
    verdict.limit = figures.limit;
    verdict.usage = figures.usage;
  }

  WatchedProgram watched_;
  const Recording& seen_;
  const Target& target_;
  std::vector<Finding> findings_;
  std::map<std::string, std::string> unpredicted_;
  std::optional<Comparison> comparison_;
};

// No baseline accepts this, since any finding may be among those that were lost.
Attempt NotRecorded(const std::string& why, const Path& folder, std::vector<Finding> findings) {
  Verdict verdict = ErrorVerdict(
      fmt::format("what the program did could not be written to {}: {}; set TMPDIR to a folder with room",
                  folder.parent_path().string(), why));
  verdict.findings = std::move(findings);
  return {verdict};
}

}  // namespace

Attempt JudgeWatched(WatchedProgram watched, const std::shared_ptr<TemporaryFolder>& folder, const Test& test,
                     const Target& target, SourceTracer& tracer, const Comparer& compare) {
  const int write_error = WriteErrorOf(folder->path());
  if (write_error != 0) watched.found.lost = std::strerror(write_error);
  if (!watched.found.lost.empty())
    return NotRecorded(watched.found.lost, folder->path(), std::move(watched.found.findings));
  const auto seen = std::make_shared<Recording>(ReadRecording(folder->path()));
  const bool interrupted = watched.interrupted;
  ProgramJudge judge(std::move(watched), *seen, target);
  if (target.abilities().predicts && !interrupted) judge.Predict(tracer);
  if (compare && !interrupted) judge.Compare(compare);
  Attempt attempt{judge.Conclude(test.timeout)};
  // A finding needs no confirming run, and might not repeat in one.
  attempt.settled = std::ranges::any_of(attempt.verdict.findings, &Finding::fails);
  if (judge.launches.empty() && judge.dumps.empty()) return attempt;
  attempt.dump_findings = [folder, seen, launches = judge.launches, dumps = std::move(judge.dumps), &target](
                              Result& result, const Path& out) {
    DumpFindings(*seen, launches, dumps, target, out, result);
  };
  return attempt;
}

}  // namespace kcheck::capture
