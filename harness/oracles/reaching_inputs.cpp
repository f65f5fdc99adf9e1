#include "harness/oracles/reaching_inputs.h"

#include <fmt/core.h>

#include <tuple>

#include "core/text.h"
#include "harness/oracles/rounds.h"

namespace kcheck {
namespace {

constexpr double kWideReach = 8, kTieStep = 0.25;

// A stated tolerance was chosen for the usual inputs.
bool IsUnstated(const Variant& variant, size_t index) {
  const std::vector<BufferSpec>& specs = variant.test->buffers;
  return !variant.test->tolerance && IsInput(variant.job.buffers[index].role) && index < specs.size() &&
         !specs[index].fill && specs[index].file.empty();
}

// An operator's own choice for an input, such as a variance above zero or an index, stays.
bool IsOpen(const Variant& variant, size_t index) {
  const Buffer& buffer = variant.job.buffers[index];
  Fill usual = DefaultFill(buffer.type.element);
  usual.seed = buffer.fill.seed;
  return IsUnstated(variant, index) && buffer.fill == usual;
}

}  // namespace

std::optional<Round> ReachingRound(const Variant& variant, const Round& plain, Reach reach) {
  Round round = WithoutRanges(plain, variant.job);
  std::vector<std::string> changes;
  for (size_t i = 0; i < variant.job.buffers.size(); ++i) {
    if (!IsUnstated(variant, i)) continue;
    const ElementType type = variant.job.buffers[i].type.element;
    Fill& fill = round.fills[i];
    if (!IsOpen(variant, i)) {
      // Ties can be had within the operator's own range.
      if (reach != Reach::kWideWithTies || !IsFloat(type) || fill.data || fill.high - fill.low < 2) continue;
      fill.step = kTieStep;
    } else if (IsFloat(type) && reach != Reach::kWholeIntegers) {
      fill.low = reach == Reach::kPositive ? 0.125 : -kWideReach;
      fill.high = reach == Reach::kPositive ? 1 : kWideReach;
      fill.step = reach == Reach::kWideWithTies ? kTieStep : 0;
    } else if (!IsFloat(type) && SizeOf(type) <= 2 && reach != Reach::kPositive) {
      std::tie(fill.low, fill.high) = LimitsOf(type);
    } else {
      continue;
    }
    changes.push_back(fmt::format("{} in [{}, {}]", variant.job.buffers[i].name, fill.low, fill.high));
  }
  if (changes.empty()) return std::nullopt;
  round.about =
      "seen with " + Join(changes, " and ") + "; a `fill` keeps an input within the kernel's domain";
  return round;
}

std::optional<Round> RoundOfEnds(const Variant& variant, const Round& plain,
                                 const std::vector<size_t>& buffers, double height) {
  Round round = WithoutRanges(plain, variant.job);
  std::vector<std::string> names;
  for (const size_t i : buffers) {
    const TensorType& type = variant.job.buffers[i].type;
    if (!IsOpen(variant, i) || !IsFloat(type.element) || type.count() < 4) continue;
    std::vector<double> values(type.count());
    values.front() = height;
    values.back() = height - 1.5;  // So that one of them in the other's place shows.
    values[1] = values[values.size() - 2] = height - 0.5;
    round.fills[i] = {.data = FromDoubles(type, values).data};
    names.push_back(variant.job.buffers[i].name);
  }
  if (names.empty()) return std::nullopt;
  round.about = fmt::format("seen with {} zero but for about {} in the first two and last two elements",
                            Join(names, " and "), height);
  return round;
}

}  // namespace kcheck
