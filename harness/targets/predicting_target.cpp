#include "harness/targets/predicting_target.h"

#include "core/digest.h"
#include "core/profile_json.h"
#include "devices/compilers/vendor.h"
#include "harness/targets/prediction.h"

namespace kcheck {

std::string PredictingTarget::Identity() const {
  Digest digest = Digest().Add(Target::Identity()).Add(ProfileToJson(profile()));
  for (const Path& file : CompilerFiles(profile())) digest.AddFile(file);
  return digest.Hex();
}

std::optional<Verdict> PredictingTarget::Predict(const Job& job) const {
  return kcheck::Predict(job, profile());
}

std::optional<Verdict> PredictingTarget::PredictFromSizes(const Job& job) const {
  return kcheck::PredictFromSizes(job, profile());
}

Job PredictingTarget::Adapted(Job job) const { return AsOnBoard(job, profile(), machine()); }

Verdict PredictingTarget::Combine(const Verdict& predicted, Verdict observed) const {
  if (observed.survived()) {
    Verdict verdict = predicted;
    verdict.numerics = observed.numerics;
    verdict.unchecked_because = observed.unchecked_because;
    if (predicted.status == Status::kPass)
      verdict.status = observed.succeeded() ? observed.status : Status::kBuilt;
    return verdict;
  }
  observed.usage = predicted.usage;
  if (!observed.failed()) return observed;
  if (!FactsOf(*observed.cause).Has(CauseFacts::kDeviceLimit)) {
    observed.details.emplace_back(kSeenOnCpu);
    return observed;
  }
  if (predicted.status == Status::kRisk) return predicted;
  return {.status = Status::kSkip,
          .evidence = Evidence::kPredicted,
          .message = "it fits the profile, but the CPU device cannot run it: " + observed.message,
          .usage = predicted.usage};
}

DumpOrigin PredictingTarget::OriginOf(const Outcome& failed) const {
  if (!failed.clean()) return {machine()};
  return {.profile = profile(), .predicted = true, .device = "device.yaml"};
}

}  // namespace kcheck
