// Seeded random operations and schedules for every operator, and the case files that run them.
#pragma once

#include <random>
#include <string>
#include <vector>

#include "kernels/generator.h"

namespace kcheck::testing {

// The same numbers from the same seed with every standard library.
class Random {
 public:
  explicit Random(uint64_t seed) : engine_(seed) {}

  int64_t Between(int64_t least, int64_t most) {
    return least + static_cast<int64_t>(engine_() % static_cast<uint64_t>(most - least + 1));
  }
  bool OneIn(int64_t count) { return Between(1, count) == 1; }
  template <typename Item>
  Item Pick(const std::vector<Item>& items) {
    return items[Between(0, static_cast<int64_t>(items.size()) - 1)];
  }
  Shape Sizes(int64_t count, int64_t least, int64_t most) {
    Shape sizes(count);
    for (int64_t& size : sizes) size = Between(least, most);
    return sizes;
  }

 private:
  std::mt19937_64 engine_;
};

struct RandomVariant {
  Operation operation;
  Bindings schedule;
};

// Small, with sizes that seldom divide. Throws for an operator that it has no recipe for.
Operation RandomOperation(const std::string& name, Random& random);

// Within the operator's lists and rules, and within what any desktop device can launch.
// PRECISION is `half` only where `half_arithmetic` allows it.
Bindings RandomSchedule(const Operation& operation, Random& random, bool half_arithmetic);

// `rounds` variants of each operator, and more of those with many knobs.
std::vector<RandomVariant> RandomVariants(uint64_t seed, int rounds, bool half_arithmetic);

// One line of a case file's `tests`.
std::string CaseLine(const std::string& name, const RandomVariant& variant);
std::string CaseText(const std::vector<RandomVariant>& variants);

}  // namespace kcheck::testing
