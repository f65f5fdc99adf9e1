// What a verdict or a finding comes to, and what that rests on.
#pragma once

#include "core/names.h"

namespace kcheck {

enum class Status { kPass, kBuilt, kFail, kFlaky, kRisk, kSkip, kError };
constexpr auto NamesOf(Status /*tag*/) {
  return NameTable("pass", "built", "fail", "flaky", "risk", "skip", "error");
}

enum class Evidence { kObserved, kPredicted };
constexpr auto NamesOf(Evidence /*tag*/) { return NameTable("observed", "predicted"); }

}  // namespace kcheck
