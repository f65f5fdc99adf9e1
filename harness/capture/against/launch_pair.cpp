#include "harness/capture/against/launch_pair.h"

#include <algorithm>

#include "core/varied_rounding.h"
#include "harness/oracles/tolerance.h"

namespace kcheck::capture {
namespace {

// A lone element near a jump takes many runs to show it. In a large output, others show it instead.
constexpr size_t kRunsForJumps = 48, kMostElementsForThose = 1 << 20;

bool Filters(const Job& job) {
  return std::ranges::any_of(job.buffers, [](const Buffer& buffer) { return buffer.image.has_value(); }) &&
         HasLinearSampler(job);
}

// A trait of one side alone is no rounding: it may be the very cause.
VariedRounding RoundingOfBoth(const std::array<Side, 2>& sides, const std::vector<WrittenColumn>& columns) {
  const reference::Arithmetic a = reference::ArithmeticOf(sides[0].target.machine(), sides[0].job.options),
                              b = reference::ArithmeticOf(sides[1].target.machine(), sides[1].job.options);
  const bool writes_doubles = std::ranges::count(columns, ElementType::kDouble, &WrittenColumn::type) > 0;
  return {.narrowest = writes_doubles ? ElementType::kDouble : ElementType::kHalf,
          .relaxed = a.relaxed,
          .flushes = a.flushes_denormals && b.flushes_denormals,
          .truncates = a.rounds_to_zero && b.rounds_to_zero,
          .half_flushes = a.half_flushes_denormals && b.half_flushes_denormals,
          .half_truncates = a.half_rounds_to_zero && b.half_rounds_to_zero};
}

}  // namespace

LaunchPair::LaunchPair(std::array<Side, 2> sides, const Mirrors& before,
                       const std::vector<ObservedBuffer>& uses, MirrorLauncher& launcher)
    : sides_(std::move(sides)),
      before_(before),
      launcher_(launcher),
      elements_(before, uses, sides_[0].changes, sides_[1].changes),
      values_{elements_.Read(sides_[0].changes), elements_.Read(sides_[1].changes)},
      // A wrong value must not widen it, and a real device is the likelier to have one.
      allowance_(elements_.columns(), values_[IsEmulated(sides_[0].target) ? 0 : 1], Filters(sides_[0].job)) {
}

std::optional<ColumnValues> LaunchPair::ValuesOf(const Outcome& outcome) const {
  const std::optional<Changes> changes = ChangesOf(outcome);
  return changes ? std::optional(elements_.Read(*changes)) : std::nullopt;
}

bool LaunchPair::Matches(const Outcome& outcome, const ColumnValues& values) const {
  const std::optional<ColumnValues> written = ValuesOf(outcome);
  return written && allowance_.Admits(*written, values);
}

const std::optional<ColumnValues>& LaunchPair::TwinValues(size_t i) {
  const auto [entry, is_new] = twins_.try_emplace(i);
  const Side& side = sides_[i];
  if (is_new)
    entry->second = IsEmulated(side.target) ? values_[i] : ValuesOf(launcher_.OnTwin(side, side.job));
  return entry->second;
}

bool LaunchPair::AddRuns(size_t side, size_t total) {
  const std::optional<ColumnValues>& usual = TwinValues(side);
  if (!usual) return false;
  Job job = sides_[side].job;
  job.options += " " + ToOption(RoundingOfBoth(sides_, elements_.columns()));
  while (runs_.size() < total) {
    std::optional<ColumnValues> run = ValuesOf(launcher_.OnTwin(sides_[side], job));
    if (!run) return false;
    runs_.push_back(std::move(*run));
  }
  allowance_.SetSpread(*usual, runs_);
  return true;
}

bool LaunchPair::Measure(bool take_own_paths) {
  // The second side takes its own path for lack of a type, so it is the one that rounds less.
  size_t side = take_own_paths || !IsEmulated(sides_[0].target) ? 1 : 0;
  if (!TwinValues(side)) side = 1 - side;
  if (!AddRuns(side, tolerance::kFewRuns)) return false;
  if (Mismatches().empty()) return true;
  const std::optional<ColumnValues>&first = TwinValues(0), &second = TwinValues(1);
  if (first && second) allowance_.AddTraits(*first, *second);
  size_t elements = 0;
  for (const WrittenColumn& column : elements_.columns()) elements += column.offsets.size();
  return Mismatches().empty() ||
         (AddRuns(side, tolerance::kManyRuns) &&
          (Mismatches().empty() || elements > kMostElementsForThose || AddRuns(side, kRunsForJumps)));
}

}  // namespace kcheck::capture
