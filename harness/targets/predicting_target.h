// What a profile and a vendor's compiler share: they predict, and another device runs the job in the board's
// place.
#pragma once

#include "harness/targets/target.h"

namespace kcheck {

inline constexpr std::string_view kSeenOnCpu = "seen on the CPU device, which stands in for the board";

class PredictingTarget : public Target {
 public:
  using Target::Target;

  std::string Identity() const override;
  std::optional<Verdict> Predict(const Job& job) const override;
  std::optional<Verdict> PredictFromSizes(const Job& job) const override;
  Job Adapted(Job job) const override;
  Verdict Combine(const Verdict& predicted, Verdict observed) const override;
  DumpOrigin OriginOf(const Outcome& failed) const override;
};

}  // namespace kcheck
