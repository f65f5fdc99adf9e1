// The stored samples, and results made to order.
#pragma once

#include <gmock/gmock.h>

#include "core/error.h"
#include "reports/results_file.h"

namespace kcheck {

inline Path ReportSample(std::string_view name) {
  return Path(KCHECK_SOURCE_DIR) / "tests/reports/samples" / name;
}
inline Run SampleRun() { return ReadResults(ReportSample("results.json")); }

inline Result ResultWith(const std::string& test, Status status) {
  Result result{.case_file = "a.yaml", .test = test, .device = "cpu", .verdict = {.status = status}};
  if (result.verdict.failed()) result.verdict.cause = Cause::kCrash;
  if (status == Status::kPass) result.verdict.numerics = Numerics::kChecked;
  return result;
}

inline auto ThrowsInputError(const std::string& part) {
  return testing::ThrowsMessage<InputError>(testing::HasSubstr(part));
}

}  // namespace kcheck
