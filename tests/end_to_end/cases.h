// Small cases that several tests start from.
#pragma once

#include <fmt/core.h>

#include <string>

#include "tests/support/scratch_run.h"

namespace kcheck {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

// A test whose kernel runs `body` for each `i` of 64, from `x` to `y`. `more` is further keys,
// comma-separated.
inline std::string MapTest(std::string_view name, std::string_view body, std::string_view more) {
  return fmt::format(
      "  - {{name: '{}', global: [64], args: [{{in: x, shape: [64]}}, {{out: y, shape: [64]}}], {}\n"
      "     code: \"kernel void map(global float* x, global float* y) {{ int i = get_global_id(0); {} "
      "}}\"}}\n",
      name, more.empty() ? "" : std::string(more) + ",", body);
}

inline std::string MapCase(std::string_view body, std::string_view more = "reference: {op: relu}") {
  return "tests:\n" + MapTest("map", body, more);
}

inline constexpr std::string_view kRelu = "y[i] = fmax(x[i], 0.0f);";

inline std::vector<std::string> FixesOf(const Result& result) {
  std::vector<std::string> fixes;
  for (const Fix& fix : result.diagnosis.value().fixes) fixes.push_back(ToString(fix.changes));
  return fixes;
}

}  // namespace kcheck
