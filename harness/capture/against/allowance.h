// How far two right devices may differ in what one launch wrote. It starts narrow, and each measurement may
// widen it, so that most launches need none.
#pragma once

#include "harness/capture/against/written_elements.h"

namespace kcheck::capture {

struct Mismatch {
  size_t column = 0;
  std::vector<int64_t> wrong;  // Into the column, the farthest off first.
};

class Allowance {
 public:
  // Round one device's values. A sampler that `filters` has fewer digits than a float.
  Allowance(const std::vector<WrittenColumn>& columns, const ColumnValues& values, bool filters);

  // What the boards' traits change, as the emulator shows it, while that is small beside the whole output.
  void AddTraits(const ColumnValues& as_one, const ColumnValues& as_other);
  // From three or more runs that round at random. It replaces an earlier spread.
  void SetSpread(const ColumnValues& usual, const std::vector<ColumnValues>& runs);

  // One for each column in which they differ by more.
  std::vector<Mismatch> Compare(const ColumnValues& one, const ColumnValues& other) const;
  bool Admits(const ColumnValues& one, const ColumnValues& other) const {
    return Compare(one, other).empty();
  }
  double WidthAt(size_t column, int64_t element) const;

 private:
  // By element.
  struct Widths {
    double largest = 0;  // Of the column's finite values.
    std::vector<double> fixed, measured;
    std::vector<double> farthest;  // That a run moved it; infinite where only some runs gave a finite value.
  };
  std::vector<Widths> columns_;
};

}  // namespace kcheck::capture
