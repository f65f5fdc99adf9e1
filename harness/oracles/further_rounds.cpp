#include "harness/oracles/further_rounds.h"

#include <algorithm>
#include <cmath>

#include "harness/oracles/reaching_inputs.h"

namespace kcheck {
namespace {

constexpr int64_t kLongInput = 1024;
// Of the element, and of the output's largest.
constexpr double kGrossShare = 0x1p-5, kGrossShareOfLargest = 0x1p-8;
// Of an element wider than a half, where few terms count.
constexpr double kShareAtEnds = 0x1p-8;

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

std::optional<AnsweredRound> EndsRound(const Variant& variant, const Round& plain,
                                       const std::vector<size_t>& buffers,
                                       const reference::Arithmetic& arithmetic, const Answer& answer) {
  // The first outweighs millions of zeros in a sum of exponentials. The second is for products that overflow
  // a half.
  for (const double height : {20, 2}) {
    std::optional<Round> round = RoundOfEnds(variant, plain, buffers, height);
    if (!round || !GivesFloats(variant.job)) break;
    if (auto answered = Answered(variant.job, arithmetic, answer, kShareAtEnds, *round)) return answered;
  }
  return std::nullopt;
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
