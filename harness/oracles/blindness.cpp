#include "harness/oracles/blindness.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace kcheck {
namespace {

enum class Fate {
  kRejected,
  kIsTheAnswer,  // It is accepted because it is right.
  kPasses,       // It is accepted in place of the answer.
};

// One output's ranges in each round that compares it.
class OutputRanges {
 public:
  OutputRanges(const Job& job, const Rounds& rounds, size_t index)
      : type_(job.buffers[index].type), index_(index) {
    for (const Round& round : rounds) {
      const auto same = [&](const Round* other) {
        return other->accepted[index].low == round.accepted[index].low;
      };
      if (round.accepted[index] && std::ranges::none_of(rounds_, same)) rounds_.push_back(&round);
    }
  }

  bool AcceptsNan() const {
    return std::ranges::all_of(rounds_, [&](const Round* round) {
      for (int64_t i = 0; i < count_; ++i) {
        if (!std::isnan(At(round->accepted[index_].low, i))) return false;
      }
      return true;
    });
  }

  Fate OfZeros() const {
    bool centred = true;
    for (const Round* round : rounds_) {
      const bool accepts = Every(*round, [&](int64_t /*element*/, double low, double high) {
        centred &= (low == -high || !IsFloat(type_.element)) && high < 1;
        return low <= 0 && high >= 0;
      });
      if (!accepts) return Fate::kRejected;
    }
    return centred ? Fate::kIsTheAnswer : Fate::kPasses;
  }

  Fate OfConstant() const {
    double least = -INFINITY, most = INFINITY;
    bool is_answer = false;
    for (const Round* round : rounds_) {
      std::optional<std::pair<double, double>> first;
      bool alike = true;
      const bool overlaps = Every(*round, [&](int64_t /*element*/, double low, double high) {
        if (!first) first = {low, high};
        alike &= first == std::pair(low, high);
        least = std::max(least, low);
        most = std::min(most, high);
        return least <= most;
      });
      if (!overlaps) return Fate::kRejected;
      // A range that reaches from one value to twice that does not tell what the answer is.
      is_answer |=
          first && alike &&
          first->second - first->first <= std::min(std::fabs(first->first), std::fabs(first->second));
    }
    return is_answer && std::isfinite(most - least) ? Fate::kIsTheAnswer : Fate::kPasses;
  }

  Fate OfEarlierContent() const {
    // The ends of a range are rounded, so its middle is that far from the value that it was made round.
    const double rounding = type_.element == ElementType::kHalf    ? 0x1p-9
                            : type_.element == ElementType::kFloat ? 0x1p-22
                                                                   : 0x1p-51;
    bool centred = true;
    for (const Round* round : rounds_) {
      const Tensor before = Materialize(type_, round->fills[index_]);
      const bool accepts = Every(*round, [&](int64_t element, double low, double high) {
        const double value = before.at(element);
        centred &= low == high || std::fabs(low / 2 + high / 2 - value) <= rounding * std::max(-low, high);
        return low <= value && value <= high;
      });
      if (!accepts) return Fate::kRejected;
    }
    return centred ? Fate::kIsTheAnswer : Fate::kPasses;
  }

 private:
  double At(const Blob& values, int64_t element) const {
    return KcLoad(ToPortable(type_.element), values->data(), element);
  }

  // Over the elements that have a real answer: a few that must be NaN do not make up for the rest.
  bool Every(const Round& round, const auto& holds) const {
    const Accepted& range = round.accepted[index_];
    for (int64_t i = 0; i < count_; ++i) {
      const double low = At(range.low, i), high = At(range.high, i);
      if (!std::isnan(high) && !holds(i, std::isnan(low) ? -INFINITY : low, high)) return false;
    }
    return true;
  }

  const TensorType& type_;
  const int64_t count_ = type_.count();
  const size_t index_;
  std::vector<const Round*> rounds_;
};

bool Varies(const Job& job, const Round& round, size_t index) {
  const Fill& fill = round.fills[index];
  return fill.data ? std::ssize(*fill.data) > SizeOf(job.buffers[index].type.element) : fill.low != fill.high;
}

std::string BlindBecause(const Job& job, const Rounds& rounds, ConstantAnswer constant) {
  bool reads = false, has_varied_input = false;
  for (size_t i = 0; i < job.buffers.size(); ++i) {
    reads |= job.buffers[i].role == Role::kIn;
    has_varied_input |= IsInput(job.buffers[i].role) && Varies(job, rounds.front(), i);
  }
  const bool distrusts = constant == ConstantAnswer::kTellsNothing && has_varied_input;
  // An output that is rightly trivial takes nothing from the others, but cannot vouch by itself.
  std::string trivial;
  bool some_output_tells = false;
  for (size_t i = 0; i < job.buffers.size(); ++i) {
    const Buffer& buffer = job.buffers[i];
    if (!IsOutput(buffer.role) || buffer.type.count() == 0) continue;
    const OutputRanges ranges(job, rounds, i);
    if (IsFloat(buffer.type.element) && ranges.AcceptsNan())
      return fmt::format("all NaN in {} would pass", buffer.name);
    const Fate zeros = ranges.OfZeros();
    if (zeros == Fate::kPasses) return fmt::format("all zeros in {} would pass", buffer.name);
    const Fate same = zeros == Fate::kRejected ? ranges.OfConstant() : Fate::kRejected;
    if (same == Fate::kPasses) return fmt::format("one constant in {} would pass", buffer.name);
    const Fate untouched = buffer.role == Role::kInout ? ranges.OfEarlierContent() : Fate::kRejected;
    if (untouched == Fate::kPasses) return fmt::format("leaving {} as it was would pass", buffer.name);

    if (untouched == Fate::kIsTheAnswer) {
      trivial = fmt::format("on these inputs the reference leaves {} as it was", buffer.name);
    } else if (zeros == Fate::kIsTheAnswer && (reads || distrusts)) {
      trivial = fmt::format("on these inputs all of {} is zero", buffer.name);
    } else if (same == Fate::kIsTheAnswer && distrusts && buffer.type.count() > 1) {
      trivial = fmt::format("on these inputs all of {} is one constant", buffer.name);
    } else {
      some_output_tells = true;
    }
  }
  return some_output_tells ? "" : trivial;
}

}  // namespace

Check CheckOf(const Job& job, Rounds rounds, ConstantAnswer constant) {
  std::string blind_because = BlindBecause(job, rounds, constant);
  return {.rounds = std::move(rounds), .blind_because = std::move(blind_because)};
}

}  // namespace kcheck
