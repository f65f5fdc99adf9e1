#include "harness/oracles/expected.h"

#include <algorithm>
#include <cmath>

#include "harness/oracles/tolerance.h"

namespace kcheck {
namespace {

// With room to spare, so that no rounding overflows a half.
bool AreFinite(const Job& job, const ElementValues& outputs) {
  for (size_t i = 0; i < outputs.size(); ++i) {
    const double limit = job.buffers[i].type.element == ElementType::kHalf ? 0x1p15 : INFINITY;
    if (!std::ranges::all_of(outputs[i], [&](double value) { return std::fabs(value) < limit; }))
      return false;
  }
  return true;
}

std::shared_ptr<Expected> ExpectedAs(const ValueSource& source, Judged judged, ElementValues values) {
  if (judged == Judged::kFinite) return nullptr;
  return std::make_shared<Expected>(source, judged,
                                    [values = std::move(values)]() mutable { return std::move(values); });
}

}  // namespace

ConstantAnswer ValueSource::constant() const {
  const bool is_users = origin == Origin::kKernel || origin == Origin::kCommand || origin == Origin::kFiles;
  return is_users ? ConstantAnswer::kIsMeant : ConstantAnswer::kTellsNothing;
}

const ElementValues& Expected::Values() {
  const std::lock_guard lock(mutex_);
  return values_ ? *values_ : values_.emplace(compute_());
}

const ElementValues& Expected::Floor(const Job& job) {
  const std::lock_guard lock(mutex_);
  if (floor_) return *floor_;
  const double ulps = source_.origin == Origin::kKernel     ? 0
                      : source_.origin != Origin::kOperator ? tolerance::kUlpsOfUnknownOrigin
                      : judged_ == Judged::kAsUsual         ? tolerance::kUlpsOfTrueValues
                                                            : tolerance::kUlps;
  ElementValues floor = Values();
  for (size_t i = 0; i < floor.size(); ++i) {
    if (!floor[i].empty())
      floor[i] = tolerance::Floor(job.buffers[i].type.element, std::move(floor[i]), source_.arithmetic, ulps);
  }
  return floor_.emplace(std::move(floor));
}

const Measurement& Expected::SpreadOfMaker(const Round& round, int runs, const Runners& runners) {
  const std::lock_guard lock(mutex_);
  // What failed or timed out once would only do so again.
  if (!spreads_.empty() && !spreads_.begin()->second.has_spread()) return spreads_.begin()->second;
  if (!spreads_.contains(runs))
    spreads_[runs] =
        MeasureSpread(source_.maker.value(), round, source_.arithmetic, runs, runners, &Values());
  return spreads_.at(runs);
}

bool SetRanges(const Job& job, const ElementValues& values, const reference::Arithmetic& arithmetic,
               Judged judged, Round& round) {
  if (!AreFinite(job, values)) return false;
  for (size_t i = 0; i < std::min(values.size(), job.buffers.size()); ++i) {
    const TensorType& type = job.buffers[i].type;
    Accepted& range = round.accepted[i];
    if (!IsFloat(type.element)) {
      // The other sets are full of ties, where an index may go either way.
      if (judged != Judged::kByBound) range = {};
    } else if (!values[i].empty()) {
      range = judged == Judged::kBySpread || judged == Judged::kFinite
                  ? tolerance::AnyFinite(type)
                  : tolerance::Widened(
                        type, range, values[i],
                        tolerance::Gross(type.element, values[i], arithmetic, judged == Judged::kFewTerms));
    }
  }
  return true;
}

std::vector<FurtherRound> FurtherRounds(const UsualInputs& usual, const ValueSource& source,
                                        const AskReference& ask,
                                        const std::function<bool(Judged)>& is_wanted) {
  std::vector<FurtherRound> further;
  for (const InputSet& set : InputSets()) {
    for (Round& round : is_wanted(set.judged) ? set.RoundsFor(usual) : Rounds()) {
      std::optional<ElementValues> values = ask(round);
      if (values && SetRanges(usual.variant.job, *values, source.arithmetic, set.judged, round))
        further.push_back({std::move(round), ExpectedAs(source, set.judged, std::move(*values))});
    }
  }
  return further;
}

Check CheckOfValues(const Variant& variant, const ValueSource& source, const Round& usual,
                    ElementValues values, const AskReference& ask, Judged judged) {
  Check check{.rounds = UnderEachPoison(usual)};
  if (!variant.test->tolerance) {
    const UsualInputs inputs{variant, usual, source.origin, source.arithmetic,
                             AreFinite(variant.job, values)};
    check.further = FurtherRounds(inputs, source, ask, [&](Judged /*any*/) { return ask != nullptr; });
    check.expected = ExpectedAs(source, judged, std::move(values));
  }
  // Inputs that reach further can vouch for the kernel where the usual ones tell nothing.
  Rounds telling = {usual};
  for (const FurtherRound& each : check.further) {
    if (each.expected && each.expected->judged() == Judged::kByBound) telling.push_back(each.round);
  }
  check.blind_because = CheckOf(variant.job, std::move(telling), source.constant()).blind_because;
  return check;
}

}  // namespace kcheck
