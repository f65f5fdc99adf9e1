// A plain kernel of the user's as the reference.
#include <algorithm>
#include <limits>
#include <numeric>

#include "harness/oracles/exact_round.h"
#include "harness/oracles/further_rounds.h"
#include "harness/oracles/measured_ranges.h"
#include "harness/oracles/oracles.h"
#include "harness/oracles/rounds.h"

namespace kcheck {
namespace {

Job WithInputs(Job reference, const Round& round) {
  reference.rounds = {WithoutRanges(round, reference)};
  return reference;
}

// A reference with so many inputs to each work-item may well be adding them up.
constexpr int64_t kElementsOfASum = 256;

int64_t FewestWorkItems(const Job& job) {
  int64_t fewest = std::numeric_limits<int32_t>::max();
  for (const Launch& launch : job.launches)
    fewest = std::min(fewest,
                      std::reduce(launch.global.begin(), launch.global.end(), int64_t{1}, std::multiplies()));
  return fewest;
}

class KernelOracle : public Oracle {
 public:
  explicit KernelOracle(const Variant& variant) : variant_(variant) {}

  Check MakeCheck(const Profile& machine, const Runners& runners) const override {
    Job reference = variant_.reference_job.value();
    reference.buffers = variant_.job.buffers;
    const auto outputs_of = [&](const Round& inputs) {
      return runners.reference(WithInputs(reference, inputs));
    };
    const reference::Arithmetic arithmetic = ArithmeticOn(machine, variant_);
    Round plain = PlainRound(variant_, Poison::kNan);
    const Outputs expected = outputs_of(plain);
    plain.accepted = RangesAround(variant_, expected, arithmetic);
    Rounds rounds = UnderEachPoison(plain);

    // The last round is the plain one, whose outputs are measured.
    const auto add = [&](std::optional<Round> round) {
      if (round) rounds.insert(rounds.end() - 1, std::move(*round));
    };
    add(ExactRoundOfKernel(variant_, plain, arithmetic, outputs_of));
    // The emulator shows inputs that the reference uses as indices.
    const auto answer = [&](Round& round) -> std::optional<ElementValues> {
      const std::vector<Outputs> runs = runners.emulate(WithInputs(reference, round), 1);
      if (runs.empty()) return std::nullopt;
      round.accepted = RangesAround(variant_, runs[0], arithmetic);
      return ValuesIn(reference.buffers, runs[0]);
    };
    add(WiderRound(variant_, plain, ValuesIn(reference.buffers, expected), arithmetic, answer));
    std::vector<AnsweredRound> ends =
        RoundsOfEnds(variant_, plain, LongInputs(reference, kElementsOfASum * FewestWorkItems(reference)),
                     arithmetic, answer);

    const auto values = [reference, fills = plain.fills, expected](const Round& round, const Runners& later) {
      return ValuesIn(reference.buffers,
                      round.fills == fills ? expected : later.reference(WithInputs(reference, round)));
    };
    return WithMeasuredRanges(CheckOf(variant_.job, std::move(rounds), ConstantAnswer::kIsMeant), variant_,
                              arithmetic, {.values = values, .maker = reference, .ends = std::move(ends)});
  }

  std::string Identity() const override {
    return DigestOfInputs(variant_).Add(variant_.reference_job.value()).Hex();
  }

 private:
  const Variant& variant_;
};

}  // namespace

std::unique_ptr<Oracle> MakeKernelOracle(const Variant& variant) {
  return std::make_unique<KernelOracle>(variant);
}

}  // namespace kcheck
