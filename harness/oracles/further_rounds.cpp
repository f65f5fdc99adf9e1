#include "harness/oracles/further_rounds.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "harness/oracles/reaching_inputs.h"

namespace kcheck {
namespace {

constexpr int64_t kLongInput = 1024;
// Of the element, and of the output's largest.
constexpr double kGrossShare = 0x1p-5, kGrossShareOfLargest = 0x1p-8;
// Of an element wider than a half, where few terms count.
constexpr double kShareAtEnds = 0x1p-8;
// Of the ends. The first outweighs millions of zeros in a sum of exponentials. The second is for products
// that overflow a half, and shows a constant that a half's few digits would lose beside the first. The third
// lifts a long mean out of a half's denormals.
constexpr double kTall = 20, kLow = 2, kTallest = 1000;
// Elements for each work-group, from which on one lost term is hard to tell from rounding.
constexpr int64_t kLongRow = 8192, kLongRowOfHalves = 1024;

double LargestOf(const std::vector<double>& values) {
  double largest = 0;
  for (const double value : values)
    largest = std::isnan(value) ? INFINITY : std::max(largest, std::fabs(value));
  return largest;
}

// With room to spare, so that no rounding overflows a half.
bool AreFinite(const Job& job, const ElementValues& outputs) {
  for (size_t i = 0; i < outputs.size(); ++i) {
    if (LargestOf(outputs[i]) >= (job.buffers[i].type.element == ElementType::kHalf ? 0x1p15 : INFINITY))
      return false;
  }
  return true;
}

bool GivesFloats(const Job& job) {
  return std::ranges::all_of(job.buffers, [](const Buffer& buffer) {
    return !IsOutput(buffer.role) || IsFloat(buffer.type.element);
  });
}

double LargestOf(const ElementValues& outputs) {
  double largest = 0;
  for (const std::vector<double>& values : outputs) largest = std::max(largest, LargestOf(values));
  return largest;
}

bool GivesHalves(const Job& job) {
  return std::ranges::any_of(job.buffers, [](const Buffer& buffer) {
    return IsOutput(buffer.role) && buffer.type.element == ElementType::kHalf;
  });
}

// Widens the ranges of floats to the gross ones.
void Loosen(const Job& job, const ElementValues& values, const reference::Arithmetic& arithmetic,
            double share, Round& round) {
  const double least_half = arithmetic.half_flushes_denormals ? 0x1p-14 : 0x1p-24;
  for (size_t i = 0; i < values.size(); ++i) {
    const TensorType& type = job.buffers[i].type;
    if (values[i].empty() || !IsFloat(type.element)) continue;
    Accepted& range = round.accepted[i];
    std::vector<double> low = range ? ToDoubles({type, range.low}) : values[i],
                        high = range ? ToDoubles({type, range.high}) : values[i];
    const double floor = std::max(kGrossShareOfLargest * LargestOf(values[i]), 4 * least_half);
    for (size_t k = 0; k < low.size(); ++k) {
      const double width =
          (arithmetic.method.in_half() || type.element == ElementType::kHalf ? kGrossShare : share) *
              std::fabs(values[i][k]) +
          floor;
      low[k] = std::min(low[k], values[i][k] - width);
      high[k] = std::max(high[k], values[i][k] + width);
    }
    range = {FromDoubles(type, low).data, FromDoubles(type, high).data};
  }
}

std::optional<AnsweredRound> Answered(const Job& job, const reference::Arithmetic& arithmetic,
                                      const Answer& answer, double share, Round round) {
  std::optional<ElementValues> values = answer(round);
  if (!values || !AreFinite(job, *values)) return std::nullopt;
  Loosen(job, *values, arithmetic, share, round);
  return AnsweredRound{std::move(round), std::move(*values)};
}

}  // namespace

std::optional<Round> WiderRound(const Variant& variant, const Round& plain, const ElementValues& usual,
                                const reference::Arithmetic& arithmetic, const Answer& answer) {
  // OpenCL leaves it to each compiler what a float that is too large becomes as an integer.
  const Reach first = !AreFinite(variant.job, usual) ? Reach::kPositive
                      : GivesFloats(variant.job)     ? Reach::kWide
                                                     : Reach::kWholeIntegers;
  std::vector<Fill> tried;
  for (const Reach reach : {first, Reach::kWholeIntegers}) {
    std::optional<Round> round = ReachingRound(variant, plain, reach);
    if (!round || round->fills == tried) continue;
    tried = round->fills;
    if (auto answered = Answered(variant.job, arithmetic, answer, kGrossShare, *round))
      return answered->round;
  }
  return std::nullopt;
}

std::vector<AnsweredRound> RoundsOfEnds(const Variant& variant, const Round& plain,
                                        const std::vector<size_t>& buffers,
                                        const reference::Arithmetic& arithmetic, const Answer& answer) {
  const auto at = [&](double height) {
    const std::optional<Round> round = RoundOfEnds(variant, plain, buffers, height);
    return round && GivesFloats(variant.job) ? Answered(variant.job, arithmetic, answer, kShareAtEnds, *round)
                                             : std::nullopt;
  };
  std::vector<AnsweredRound> rounds;
  std::optional<AnsweredRound> tall = at(kTall);
  const bool in_half = GivesHalves(variant.job);
  if (tall && in_half && LargestOf(tall->values) < 0x1p-8) {
    // Only where the output grows no faster than the input, so that nothing within overflows.
    std::optional<AnsweredRound> tallest = at(kTallest);
    if (tallest && LargestOf(tallest->values) < 2 * kTallest / kTall * LargestOf(tall->values))
      tall = std::move(tallest);
  }
  if (tall) rounds.push_back(std::move(*tall));
  if (std::optional<AnsweredRound> low = rounds.empty() || in_half ? at(kLow) : std::nullopt)
    rounds.push_back(std::move(*low));
  return rounds;
}

std::optional<Variant> OnEnds(const Variant& variant) {
  int64_t fewest = std::numeric_limits<int32_t>::max();
  for (const Launch& launch : variant.job.launches) {
    if (!launch.global.empty())
      fewest = std::min(fewest, ElementCount(launch.global) / ElementCount(launch.local));
  }
  const std::vector<size_t> inputs =
      LongInputs(variant.job, fewest * (GivesHalves(variant.job) ? kLongRowOfHalves : kLongRow));
  if (inputs.empty() || !GivesFloats(variant.job)) return std::nullopt;
  Round plain;
  for (const Buffer& buffer : variant.job.buffers) plain.fills.push_back(buffer.fill);
  const std::optional<Round> round = RoundOfEnds(variant, plain, inputs, kTall);
  if (!round) return std::nullopt;
  Variant changed = variant;
  for (size_t i = 0; i < changed.job.buffers.size(); ++i) changed.job.buffers[i].fill = round->fills[i];
  return changed;
}

bool AcceptAtEnds(const Job& job, const ElementValues& values, const reference::Arithmetic& arithmetic,
                  Round& round) {
  if (!AreFinite(job, values)) return false;
  Loosen(job, values, arithmetic, kShareAtEnds, round);
  return true;
}

std::vector<size_t> LongInputs(const Job& job, int64_t longest) {
  std::vector<size_t> inputs;
  bool reached = false;
  for (size_t i = 0; i < job.buffers.size(); ++i) {
    const int64_t count = job.buffers[i].type.count();
    if (!IsInput(job.buffers[i].role) || count < kLongInput) continue;
    inputs.push_back(i);
    reached = reached || count >= longest;
  }
  return reached ? inputs : std::vector<size_t>();
}

}  // namespace kcheck
