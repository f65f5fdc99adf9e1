// One launch as two devices ran it, and whether they differ by more than rounding.
#pragma once

#include <array>

#include "harness/capture/against/allowance.h"
#include "harness/capture/against/launcher.h"

namespace kcheck::capture {

class LaunchPair {
 public:
  // The first side ran the program. `before` and `launcher` must outlive it.
  LaunchPair(std::array<Side, 2> sides, const Mirrors& before, const std::vector<ObservedBuffer>& uses,
             MirrorLauncher& launcher);

  // By what is known so far.
  std::vector<Mismatch> Mismatches() const { return allowance_.Compare(values_[0], values_[1]); }
  // Measures on the emulator until they agree, or nothing is left to measure. False where it cannot. Where
  // the sides `take_own_paths`, they were built with different macros.
  bool Measure(bool take_own_paths);

  const Side& side(size_t i) const { return sides_[i]; }
  const ColumnValues& values(size_t i) const { return values_[i]; }
  // What the side's twin wrote, if it ran.
  const std::optional<ColumnValues>& TwinValues(size_t i);
  const Mirrors& before() const { return before_; }
  const WrittenElements& elements() const { return elements_; }
  const Allowance& allowance() const { return allowance_; }
  // Whether some run of the launch ended, and wrote those values but for rounding.
  bool Matches(const Outcome& outcome, const ColumnValues& values) const;

 private:
  std::optional<ColumnValues> ValuesOf(const Outcome& outcome) const;
  bool AddRuns(size_t side, size_t total);

  std::array<Side, 2> sides_;
  const Mirrors& before_;
  MirrorLauncher& launcher_;
  WrittenElements elements_;
  std::array<ColumnValues, 2> values_;
  Allowance allowance_;
  std::map<size_t, std::optional<ColumnValues>> twins_;
  std::vector<ColumnValues> runs_;
};

}  // namespace kcheck::capture
