// Which variants of one device to time next, and what their measurements add up to. No I/O.
//
// A repetition is one series of launches of one variant. Launches that follow each other agree better than
// repetitions do, so only several repetitions, with other work between them, show the real noise.
#pragma once

#include <optional>
#include <vector>

#include "core/kernel_time.h"
#include "core/outcome.h"

namespace kcheck {

class Repetitions {
 public:
  // A CPU shares its cores with other processes, so more noise is tolerated there.
  explicit Repetitions(bool on_cpu) : on_cpu_(on_cpu) {}

  // Gives the variant's number, counted from 0. Those of one `sweep` compete to be its fastest.
  size_t AddVariant(size_t sweep, std::optional<KernelTime> baseline);
  // The variants that need another repetition; none when all is done.
  std::vector<size_t> Next();
  // False where the outcome has no times: that variant then has none. Safe for different variants at once.
  bool Record(size_t variant, const Outcome& outcome);
  // Call Next() after the last Record().
  std::optional<KernelTime> TimeOf(size_t variant) const;

 private:
  struct Timed {
    size_t sweep = 0;
    std::optional<KernelTime> baseline;
    std::vector<KernelTime> repetitions;
    bool dropped = false;
  };

  void MeasureDrift();
  std::vector<bool> Contenders() const;
  size_t RepetitionsWanted(size_t variant, bool contends) const;

  bool on_cpu_;
  std::vector<Timed> variants_;
  double drift_ = 1;  // The usual ratio of a variant's slowest repetition to its fastest.
};

}  // namespace kcheck
