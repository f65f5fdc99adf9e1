// With nothing to compare with, an output must still be written, and must not depend on the poison.
#include <cmath>
#include <cstring>

#include "harness/oracles/oracles.h"
#include "harness/oracles/rounds.h"

namespace kcheck {
namespace {

// The range of an integer type as its own bytes; with `upper_half_free`, only 0 to the largest signed value.
void StoreIntegerRange(ElementType type, bool upper_half_free, char* low, char* high) {
  const uint64_t all_ones = ~uint64_t{0} >> (64 - 8 * SizeOf(type));
  const uint64_t least = IsUnsigned(type) || upper_half_free ? 0 : all_ones / 2 + 1;
  const uint64_t most = IsUnsigned(type) && !upper_half_free ? all_ones : all_ones / 2;
  std::memcpy(low, &least, SizeOf(type));
  std::memcpy(high, &most, SizeOf(type));
}

Accepted SaneRange(const Buffer& buffer, unsigned salt, const std::string& seen) {
  const KcType type = ToPortable(buffer.type.element);
  const size_t size = KcSizeOf(type);
  std::string low(seen.size(), '\0'), high = low, poison(size, '\0');
  KcFillPoison(type, poison.data(), 1, KC_POISON_HIGH, salt);
  for (size_t i = 0; i < seen.size() / size; ++i) {
    if (IsFloat(buffer.type.element)) {
      // The huge poison can itself overflow into NaN, so only what was no NaN then must be none now.
      KcStore(type, low.data(), i, std::isnan(KcLoad(type, seen.data(), i)) ? NAN : -INFINITY);
      KcStore(type, high.data(), i, INFINITY);
    } else {
      // The other poisons have their top bit set: an element that held each in turn was never written, and
      // a wide one that kept the top byte of each was only added to.
      const size_t first = size >= 4 ? size - 1 : 0;
      const bool poisoned = seen.compare(i * size + first, size - first, poison, first) == 0;
      StoreIntegerRange(buffer.type.element, poisoned, &low[i * size], &high[i * size]);
    }
  }
  return {MakeBlob(std::move(low)), MakeBlob(std::move(high))};
}

class PoisonOracle : public Oracle {
 public:
  explicit PoisonOracle(const Variant& variant) : variant_(variant) {}

  Check MakeCheck(const Profile& /*machine*/, const Runners& /*runners*/) const override {
    const Round first = PlainRound(variant_, Poison::kHigh);
    const auto under_nan = [](const Job& job, Round round, const Outputs& seen) {
      for (size_t i = 0; i < seen.size(); ++i) {
        if (seen[i]) round.accepted[i] = SaneRange(job.buffers[i], i, *seen[i]);
      }
      round.poison = Poison::kNan;
      return round;
    };
    return {.rounds = {first}, .compares = false, .next_round = under_nan};
  }

  std::string Identity() const override {
    return DigestOfInputs(variant_).Add(int64_t{std::ssize(variant_.job.buffers)}).Hex();
  }

 private:
  const Variant& variant_;
};

}  // namespace

std::unique_ptr<Oracle> MakePoisonOracle(const Variant& variant) {
  return std::make_unique<PoisonOracle>(variant);
}

}  // namespace kcheck
