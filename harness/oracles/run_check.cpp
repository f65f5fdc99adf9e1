// The straight line of a check: run a round within its bound, measure what spreads are needed, and compare.
#include <algorithm>

#include "harness/oracles/comparison.h"
#include "harness/oracles/expected.h"
#include "harness/oracles/normalized.h"

namespace kcheck {
namespace {

// Hardware filters and converts with fewer digits than the emulator does.
bool UsesSamplersArithmetic(const Job& job) {
  return std::ranges::any_of(job.buffers, [&](const Buffer& buffer) {
    return buffer.image && buffer.role != Role::kOut && (IsNormalized(buffer) || HasLinearSampler(job));
  });
}

bool IsOnlyOutOfRange(const Outcome& outcome) {
  return outcome.only_wrong_values() &&
         std::ranges::all_of(outcome.faults, [](const BufferFault& fault) { return fault.unwritten == 0; });
}

class CheckRun {
 public:
  CheckRun(const Check& check, const Job& job, const RunJob& run, const Runners& runners)
      : check_(check), run_(run), runners_(runners), found_{job, {}, check.blind_because, check.note} {}

  Checked ToEnd() && {
    if (!Passes(check_.rounds, check_.expected.get())) return std::move(found_);
    Outputs usual = found_.outcome.outputs;
    if (check_.next_round) {
      const std::optional<Round> next = check_.next_round(job(), job().rounds.back(), usual);
      if (next && !Passes({*next}, nullptr)) return std::move(found_);
    }
    for (auto [round, expected] : check_.further) {
      if (expected && expected->judged() == Judged::kBySpread && !KeepRoundedOutputs(round)) continue;
      if (!Passes({round}, expected.get())) return std::move(found_);
    }
    if (found_.unchecked_because.empty()) found_.unchecked_because = doubt_;
    found_.job.rounds = std::move(passed_);
    found_.outcome.outputs = std::move(usual);
    found_.is_own_job = false;
    return std::move(found_);
  }

 private:
  const Job& job() const { return found_.job; }

  bool Run(Rounds rounds, bool wants_outputs) {
    found_.is_own_job = !job().rounds.empty();
    found_.job.rounds = std::move(rounds);
    const std::vector<Finding> earlier = std::move(found_.outcome.risks);
    found_.outcome = run_(job(), wants_outputs);
    for (const Finding& risk : earlier) AddFinding(risk, found_.outcome.risks);
    return found_.outcome.clean();
  }

  // `expected` is for the inputs of the first of the rounds.
  bool Passes(const Rounds& rounds, Expected* expected) {
    const bool is_usual = passed_.empty();
    Run(rounds, expected != nullptr || (is_usual && check_.next_round));
    if (expected != nullptr && expected->source().maker) WidenToReference(*expected, is_usual);
    if (!found_.outcome.clean()) {
      found_.note.clear();
      return false;
    }
    passed_.insert(passed_.end(), job().rounds.begin(), job().rounds.end());
    if (expected == nullptr || expected->judged() == Judged::kByBound) return true;
    // A job gives back the outputs of its last round alone.
    const bool has_outputs = rounds.back().fills == rounds.front().fills;
    return (has_outputs || Run({rounds.front()}, true)) && FitsMeasuredRanges(*expected, is_usual);
  }

  // Widens the ranges to the reference kernel's own rounding, since that kernel may be the less accurate.
  void WidenToReference(Expected& expected, bool is_usual) {
    for (const int runs : {tolerance::kFewRuns, tolerance::kManyRuns}) {
      if (!IsOnlyOutOfRange(found_.outcome)) return;
      Rounds rounds = job().rounds;
      std::vector<Accepted> ranges = rounds[0].accepted;
      const Measurement& measured = expected.SpreadOfMaker(rounds[0], runs, runners_);
      bool has_grown = false;
      for (size_t i = 0; i < std::min(measured.spreads.size(), ranges.size()); ++i) {
        if (!ranges[i]) continue;
        tolerance::Widths widths(expected.Values()[i].size());
        tolerance::AddSpread(measured.spreads[i], tolerance::Pooling::kPooled, widths);
        const Accepted wider =
            tolerance::Widened(job().buffers[i].type, ranges[i], expected.Values()[i], widths);
        has_grown |= *wider.low != *ranges[i].low || *wider.high != *ranges[i].high;
        ranges[i] = wider;
      }
      if (!has_grown) return;
      if (!Accepts(job(), ranges, found_.outcome.outputs)) continue;
      for (Round& round : rounds) round.accepted = ranges;
      if (is_usual)
        found_.unchecked_because = CheckOf(job(), rounds, expected.source().constant()).blind_because;
      found_.note =
          std::string(expected.source().origin == Origin::kKernel ? "the reference kernel"
                                                                  : "the variant that it is compared with") +
          " is less accurate than the usual ranges allow, so they were widened to its own rounding";
      Run(std::move(rounds), true);
    }
  }

  // Spreads are measured from the cheapest on, and only while the outputs do not fit.
  bool FitsMeasuredRanges(Expected& expected, bool is_usual) {
    const ValueSource& source = expected.source();
    Round round = job().rounds.back();
    Basis basis{.values = expected.Values(), .floor = expected.Floor(job()), .arithmetic = source.arithmetic};
    // An operator's bound follows each element's own size already.
    basis.checks_small_elements = expected.judged() == Judged::kAsUsual && source.origin != Origin::kOperator;
    const auto compare = [&] { return Compare(job(), round.accepted, found_.outcome.outputs, basis); };
    Comparison found = compare();
    const auto passes = [&] { return found.result == Comparison::Result::kPass; };
    for (size_t i = 0; is_usual && !passes() && i < job().buffers.size(); ++i) {
      if (found.ranges[i] && !Accepts({job().buffers[i].type, found_.outcome.outputs[i]}, found.ranges[i]))
        rounded_.push_back(i);
    }
    for (const int runs : {tolerance::kFewRuns, tolerance::kManyRuns}) {
      if (passes() || !source.maker) break;
      basis.of_reference = expected.SpreadOfMaker(round, runs, runners_);
      found = compare();
    }
    if (!passes()) {
      basis.own = MeasureSpread(job(), round, source.arithmetic, tolerance::kManyRuns, runners_);
      if (UsesSamplersArithmetic(job()) || (source.maker && UsesSamplersArithmetic(*source.maker)))
        basis.unmeasurable = "a sampler's rounding cannot be measured";
      found = compare();
    }
    round.accepted = found.ranges;
    if (found.result == Comparison::Result::kFail || !basis.own.findings.empty()) {
      Fail(std::move(round), found.reason, std::move(basis.own.findings));
      return false;
    }
    if (!passes() && doubt_.empty()) doubt_ = found.reason;
    if (passes() && is_usual && !found_.unchecked_because.empty())
      found_.unchecked_because = CheckOf(job(), {round}, source.constant()).blind_because;
    return true;
  }

  // Makes the outcome what the device would have reported with these ranges.
  void Fail(Round round, const std::string& reason, std::vector<Finding> findings) {
    Outcome& outcome = found_.outcome;
    outcome.round = 0;
    outcome.findings = std::move(findings);
    for (size_t i = 0; outcome.findings.empty() && i < round.accepted.size(); ++i) {
      if (!round.accepted[i]) continue;
      const KcComparison found =
          CompareRanges({job().buffers[i].type, outcome.outputs[i]}, round.accepted[i]);
      if (found.wrong > 0)
        outcome.faults.push_back({.buffer = static_cast<int>(i),
                                  .wrong = static_cast<int64_t>(found.wrong),
                                  .worst = static_cast<int64_t>(found.worst)});
    }
    found_.is_own_job = outcome.findings.empty();
    found_.note =
        found_.is_own_job ? "" : "the emulator found this; here, " + reason.substr(0, reason.find(','));
    round.about += (round.about.empty() ? "" : "; ") + reason;
    found_.job.rounds = {std::move(round)};
  }

  // Drops the ranges of outputs that matched without a spread: they have lost no term, and may depend on
  // ties. False if no output is left.
  bool KeepRoundedOutputs(Round& round) const {
    for (size_t i = 0; i < round.accepted.size(); ++i) {
      if (std::ranges::count(rounded_, i) == 0) round.accepted[i] = {};
    }
    return !rounded_.empty();
  }

  const Check& check_;
  const RunJob& run_;
  const Runners& runners_;
  Checked found_;
  Rounds passed_;
  std::vector<size_t> rounded_;  // The outputs that needed a spread on the usual inputs.
  std::string doubt_;            // The first comparison that was inconclusive.
};

}  // namespace

Checked RunCheck(const Check& check, const Job& job, const RunJob& run, const Runners& runners) {
  return CheckRun(check, job, run, runners).ToEnd();
}

}  // namespace kcheck
