#include "harness/oracles/measured_ranges.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <list>
#include <mutex>

#include "core/text.h"
#include "core/varied_rounding.h"
#include "harness/oracles/normalized.h"
#include "harness/oracles/rounds.h"
#include "reference/precision.h"

namespace kcheck {
namespace {

constexpr int kFewRuns = 4, kManyRuns = 12;
// Of an element itself, whatever was measured: two right kernels may round a last step or a constant
// differently.
constexpr double kOwnUlps = 4, kOwnHalfUlps = 2;
// Of values from a file, a command or another device.
constexpr double kUlpsOfUnknownOrigin = 16;
// An element that is off by more than this share of itself was let through by the others' rounding. By chance
// that befalls fewer than one in so many.
constexpr double kGrossError = 1.0 / 16;
constexpr size_t kElementsForEachGrossError = 1000;

bool UsesSamplersArithmetic(const Job& job) {
  const auto filters = [](const Launch& launch) {
    return std::ranges::any_of(launch.args, [](const Argument& argument) { return argument.sampler.linear; });
  };
  return Contains(job.source, "CLK_FILTER_LINEAR") || std::ranges::any_of(job.launches, filters) ||
         std::ranges::any_of(job.buffers, IsNormalized);
}

VariedRounding RoundingFor(const Job& job, const reference::Arithmetic& arithmetic) {
  std::optional<ElementType> narrowest =
      arithmetic.method.in_half() ? std::optional(ElementType::kHalf) : std::nullopt;
  for (const Buffer& buffer : job.buffers) {
    const ElementType type = buffer.type.element;
    if (IsFloat(type) && (!narrowest || SizeOf(type) < SizeOf(*narrowest))) narrowest = type;
  }
  return {.narrowest = narrowest.value_or(ElementType::kFloat),
          .relaxed = arithmetic.relaxed,
          .flushes = arithmetic.flushes_denormals,
          .truncates = arithmetic.rounds_to_zero || (arithmetic.mad && arithmetic.embedded),
          .half_flushes = arithmetic.half_flushes_denormals,
          .half_truncates = arithmetic.half_rounds_to_zero};
}

void AddTo(ElementValues& sums, const ElementValues& more) {
  for (size_t i = 0; i < std::min(sums.size(), more.size()); ++i) {
    for (size_t k = 0; k < std::min(sums[i].size(), more[i].size()); ++k) sums[i][k] += more[i][k];
  }
}

double MedianSize(std::vector<double> values) {
  std::erase_if(values, [](double value) { return !std::isfinite(value) || value == 0; });
  if (values.empty()) return 0;
  const auto middle = values.begin() + std::ssize(values) / 2;
  std::ranges::nth_element(values, middle, {}, [](double value) { return std::fabs(value); });
  return std::fabs(*middle);
}

// Shared by all the variants that have one check.
class MeasuredRanges : public std::enable_shared_from_this<MeasuredRanges> {
 public:
  MeasuredRanges(const Check& check, const Variant& variant, const reference::Arithmetic& arithmetic,
                 Expected expected)
      : first_(check.rounds.front()),
        remark_(check.remark),
        arithmetic_(arithmetic),
        option_(" " + ToOption(RoundingFor(variant.job, arithmetic))),
        expected_(std::move(expected)),
        maker_(variant.reference_job ? "the reference kernel" : "the variant that it is compared with") {
    for (const AnsweredRound& ends : expected_.ends) {
      known_.push_back({ends.round.fills, ends.values,
                        FloorOf(variant.job, ends.values, expected_.is_exact ? kOwnUlps : expected_.ulps)});
    }
  }

  // How far a variant has come.
  struct Stage {
    size_t ends_begun = 0;
    std::string doubt;  // Why its first inputs do not vouch for it.

    bool at_ends() const { return ends_begun > 0; }
  };

  Check Following(Check check, Stage stage) {
    check.follow_up = [self = shared_from_this(), before = check, stage = std::move(stage)](
                          const Job& job, const Outcome& outcome, const Runners& runners) {
      return outcome.clean() ? self->AfterPass(before, stage, job, outcome, runners)
                             : self->Widen(before, stage, job, outcome, runners);
    };
    return check;
  }

 private:
  // What is known of one set of inputs.
  struct Known {
    std::vector<Fill> fills;
    ElementValues values, floor;
    std::map<int, std::optional<Spread>> of_reference;  // By the number of runs.
  };

  static bool HasSameInputs(const Job& job, const std::vector<Fill>& one, const std::vector<Fill>& other) {
    for (size_t i = 0; i < job.buffers.size(); ++i) {
      if (IsInput(job.buffers[i].role) && one[i] != other[i]) return false;
    }
    return true;
  }

  reference::Precision PrecisionOf(ElementType stored) const {
    return {arithmetic_.method.in_half() ? ElementType::kHalf : stored, arithmetic_};
  }

  ElementValues FloorOf(const Job& job, ElementValues values, double ulps) const {
    for (size_t i = 0; i < values.size(); ++i) {
      if (values[i].empty()) continue;
      const ElementType stored = job.buffers[i].type.element;
      if (!IsFloat(stored)) {
        std::ranges::fill(values[i], 0);
        continue;
      }
      const bool half = stored == ElementType::kHalf || arithmetic_.method.in_half();
      const reference::Precision precision = PrecisionOf(stored);
      const double ulp = std::ldexp(1.0, 1 - precision.format.digits);
      // A half is the last rounding of wider arithmetic, or else has to be measured.
      const double loose = ulps * std::min(ulp, 0x1p-23), median = loose > 0 ? MedianSize(values[i]) : 0;
      for (double& value : values[i])
        value = ((half ? kOwnHalfUlps : kOwnUlps) * ulp + loose) * std::fabs(value) + loose * median +
                precision.underflow;
    }
    return values;
  }

  Known& KnownOf(const Job& job, const Round& round, const Runners& runners) {
    const std::lock_guard lock(mutex_);
    for (Known& known : known_) {
      if (HasSameInputs(job, known.fills, round.fills)) return known;
    }
    ElementValues values = expected_.values(round, runners);
    values.resize(std::min(values.size(), job.buffers.size()));
    ElementValues floor = FloorOf(job, values, expected_.ulps);
    return known_.emplace_back(Known{round.fills, std::move(values), std::move(floor)});
  }

  // Nothing where the emulator cannot run it. Without `usual`, the job is also run with ordinary rounding.
  std::optional<Spread> Measure(Job job, const Round& round, const ElementValues* usual, int runs,
                                const Runners& runners) const {
    job.rounds = {WithoutRanges(round, job)};
    job.timeout = std::max(job.timeout, Job().timeout);
    const std::vector<Outputs> ordinary = usual == nullptr ? runners.emulate(job, 1) : std::vector<Outputs>();
    if (usual == nullptr && ordinary.empty()) return std::nullopt;
    job.options += option_;
    const std::vector<Outputs> varied = runners.emulate(job, runs);
    if (varied.empty()) return std::nullopt;
    return SpreadOf(job.buffers, usual != nullptr ? *usual : ValuesIn(job.buffers, ordinary[0]), varied);
  }

  const std::optional<Spread>& OfReference(Known& known, const Round& round, int runs,
                                           const Runners& runners) {
    const std::lock_guard lock(mutex_);
    if (!known.of_reference.contains(runs))
      known.of_reference[runs] =
          expected_.maker ? Measure(*expected_.maker, round, &known.values, runs, runners) : std::nullopt;
    return known.of_reference.at(runs);
  }

  enum class Join { kWithinWide, kBeyondWide };
  static Round Around(const Job& job, Round round, const Known& known, const ElementValues& widths, Join join,
                      double scale = 1) {
    for (size_t i = 0; i < known.values.size(); ++i) {
      if (known.values[i].empty() || !round.accepted[i]) continue;
      const TensorType& type = job.buffers[i].type;
      const bool is_float = IsFloat(type.element);
      if (!is_float && (join == Join::kWithinWide || SizeOf(type.element) == 8)) continue;
      std::vector<double> low = ToDoubles({type, round.accepted[i].low}),
                          high = ToDoubles({type, round.accepted[i].high});
      const auto [least, most] = LimitsOf(type.element);
      for (size_t k = 0; k < low.size(); ++k) {
        const double value = known.values[i][k], width = scale * widths[i][k];
        if (!std::isfinite(value + width)) continue;
        if (std::isnan(low[k])) {  // The bound gave up on it.
          low[k] = value - width;
          high[k] = value + width;
        } else if (join == Join::kBeyondWide) {
          low[k] = std::max(least, std::min(low[k], value - width));
          high[k] = std::min(most, std::max(high[k], value + width));
        } else if (value - width <= high[k] && value + width >= low[k]) {
          low[k] = std::max(low[k], value - width);
          high[k] = std::min(high[k], value + width);
        }
      }
      round.accepted[i] = {FromDoubles(type, low).data, FromDoubles(type, high).data};
    }
    return round;
  }

  // How many times its width the farthest element is from its value.
  static double Excess(const Job& job, const Outputs& outputs, const Known& known,
                       const ElementValues& widths) {
    const ElementValues actual = ValuesIn(job.buffers, outputs);
    double excess = 1;
    for (size_t i = 0; i < known.values.size(); ++i) {
      for (size_t k = 0; k < known.values[i].size(); ++k) {
        const double times = std::fabs(actual[i][k] - known.values[i][k]) / widths[i][k];
        if (std::isfinite(times)) excess = std::max(excess, times);
      }
    }
    return excess;
  }

  // The first output in which too many elements are grossly off, beyond `allowed`.
  std::optional<size_t> GrosslyOff(const Job& job, const Outputs& outputs, const Known& known,
                                   const ElementValues& allowed) const {
    for (size_t i = 0; i < known.values.size(); ++i) {
      const std::vector<double>& values = known.values[i];
      const Tensor actual{job.buffers[i].type, outputs[i]};
      if (values.empty() || !IsFloat(actual.type.element)) continue;
      const double underflow = PrecisionOf(actual.type.element).underflow;
      size_t gross = 0;
      for (size_t k = 0; k < values.size(); ++k) {
        const double error = std::fabs(actual.at(static_cast<int64_t>(k)) - values[k]);
        const double width = kGrossError * std::fabs(values[k]) + (allowed.empty() ? 0 : allowed[i][k]);
        gross += std::isfinite(error) && error > width + 2 * underflow ? 1 : 0;
      }
      if (gross > values.size() / kElementsForEachGrossError) return i;
    }
    return std::nullopt;
  }

  // Elements far smaller than the rest fit ranges that the rest have widened. Either side may be the one that
  // is off there, so they cannot fail the kernel, but a pass does not vouch for them. Empty where all is
  // well.
  std::string DoubtOfSmallElements(const Job& job, const Round& round, const Outputs& outputs, Known& known,
                                   std::optional<Spread> own, const Runners& runners) {
    if (!GrosslyOff(job, outputs, known, {})) return {};
    if (!own) own = Measure(job, round, nullptr, kManyRuns, runners);
    ElementValues allowed = own ? std::move(own->own) : ElementValues();
    if (const std::optional<Spread>& spread = OfReference(known, round, kManyRuns, runners))
      AddTo(allowed, spread->own);
    const std::optional<size_t> output = GrosslyOff(job, outputs, known, allowed);
    if (!output) return {};
    return fmt::format("small elements of {} differ from the reference's, by less than the others' rounding",
                       job.buffers[*output].name);
  }

  Check AfterPass(const Check& before, Stage stage, const Job& job, const Outcome& outcome,
                  const Runners& runners) {
    const auto is_first = [&](const Round& round) { return HasSameInputs(job, round.fills, first_.fills); };
    if (!stage.at_ends() && !is_first(job.rounds[outcome.round])) {
      Check again = before;
      again.rounds = {*std::ranges::find_if(job.rounds, is_first)};
      return Following(std::move(again), stage);
    }
    Check check = Narrow(before, stage, job, outcome, runners);
    if (!check.rounds.empty()) return check;
    if (stage.ends_begun < expected_.ends.size()) {
      check.rounds = {expected_.ends[stage.ends_begun++].round};
      check.rounds[0].fills.resize(job.buffers.size());
      check.rounds[0].accepted.resize(job.buffers.size());
      check.remark = remark_;
      return Following(std::move(check), stage);
    }
    if (check.blind_because.empty()) check.blind_because = stage.doubt;
    return check;
  }

  // A check with no rounds where the outputs fit.
  Check Narrow(const Check& before, Stage& stage, const Job& job, const Outcome& outcome,
               const Runners& runners) {
    const Round& wide = job.rounds[outcome.round];
    Known& known = KnownOf(job, wide, runners);
    ElementValues widths = known.floor;
    Round narrow;
    std::optional<Spread> own;
    const auto accepts = [&] {
      narrow = Around(job, wide, known, widths, Join::kWithinWide);
      return Accepts(job, narrow.accepted, outcome.outputs);
    };
    const auto passed = [&] {
      Check check{.note = before.note};
      if (!before.blind_because.empty())
        check.blind_because = CheckOf(job, {narrow}, expected_.constant).blind_because;
      // An operator's bound follows each element's own size.
      if (!stage.at_ends() && !expected_.is_exact)
        stage.doubt = DoubtOfSmallElements(job, wide, outcome.outputs, known, own, runners);
      return check;
    };
    Check unmeasured{
        .blind_because = before.blind_because,
        .note = "the emulator cannot run it, so its rounding was not measured and the wide ranges hold"};
    if (accepts()) return passed();
    for (const int runs : expected_.maker ? std::vector{kFewRuns, kManyRuns} : std::vector<int>()) {
      const std::optional<Spread>& spread = OfReference(known, wide, runs, runners);
      if (!spread) return unmeasured;
      AddTo(widths = known.floor, spread->pooled);
      if (accepts()) return passed();
    }
    own = Measure(job, wide, nullptr, kManyRuns, runners);
    if (!own) return unmeasured;
    AddTo(widths, own->pooled);
    if (accepts()) return passed();

    // A mended kernel will round otherwise, so its dump gets ranges that lie between these and the fault.
    const Round between = Around(job, wide, known, widths, Join::kWithinWide,
                                 std::min(64.0, std::sqrt(Excess(job, outcome.outputs, known, widths))));
    narrow = Accepts(job, between.accepted, outcome.outputs) ? narrow : between;
    narrow.about += narrow.about.empty() ? "" : "; ";
    narrow.about += "the range is from how far rounding moves each element, as measured on the emulator";
    return {.rounds = {narrow}, .remark = remark_};
  }

  // The reference kernel may be the one that is off.
  std::optional<Check> Widen(const Check& before, const Stage& stage, const Job& job, const Outcome& outcome,
                             const Runners& runners) {
    const auto only_wrong = [](const BufferFault& fault) {
      return fault.margin_elements + fault.changed + fault.unwritten == 0;
    };
    if (!expected_.maker || outcome.faults.empty() || !outcome.findings.empty() ||
        !std::ranges::all_of(outcome.faults, only_wrong))
      return std::nullopt;
    const Round& wide = job.rounds[outcome.round];
    if (wide.exact_sums || Accepts(job, wide.accepted, outcome.outputs)) return std::nullopt;
    Known& known = KnownOf(job, wide, runners);
    for (const int runs : {kFewRuns, kManyRuns}) {
      const std::optional<Spread>& spread = OfReference(known, wide, runs, runners);
      if (!spread) break;
      const Round wider = Around(job, wide, known, spread->pooled, Join::kBeyondWide);
      if (Accepts(job, wider.accepted, outcome.outputs)) {
        Rounds rounds = job.rounds;
        for (Round& round : rounds) {
          if (HasSameInputs(job, round.fills, wide.fills)) round.accepted = wider.accepted;
        }
        Check check = CheckOf(job, std::move(rounds), expected_.constant);
        check.remark = before.remark;
        if (stage.at_ends() && before.blind_because.empty()) check.blind_because.clear();
        check.note =
            maker_ +
            " is less accurate than the usual ranges allow, so they were widened to its own rounding";
        return Following(std::move(check), stage);
      }
      const auto same = [](const Accepted& a, const Accepted& b) {
        return !a || (*a.low == *b.low && *a.high == *b.high);
      };
      if (std::ranges::equal(wide.accepted, wider.accepted, same)) break;
    }
    return std::nullopt;
  }

  const Round first_;
  const std::string remark_;
  const reference::Arithmetic arithmetic_;
  const std::string option_;
  const Expected expected_;
  const std::string maker_;
  std::mutex mutex_;
  std::list<Known> known_;
};

}  // namespace

Expected ExpectedAs(ElementValues values, ConstantAnswer constant) {
  const auto kept = std::make_shared<const ElementValues>(std::move(values));
  return {[kept](const Round& /*round*/, const Runners& /*runners*/) { return *kept; }, kUlpsOfUnknownOrigin,
          constant};
}

Check WithMeasuredRanges(Check check, const Variant& variant, const reference::Arithmetic& arithmetic,
                         Expected expected) {
  if (variant.test->tolerance || UsesSamplersArithmetic(variant.job)) {
    for (const AnsweredRound& ends : expected.ends) check.rounds.insert(check.rounds.end() - 1, ends.round);
    return check;
  }
  const auto ranges = std::make_shared<MeasuredRanges>(check, variant, arithmetic, std::move(expected));
  return ranges->Following(std::move(check), {});
}

}  // namespace kcheck
