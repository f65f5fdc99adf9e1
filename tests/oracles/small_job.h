// A job with one input and one output, and emulators that give scripted outputs.
#pragma once

#include <gmock/gmock.h>

#include "harness/oracles/rounds.h"

namespace kcheck::testing {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using Values = std::vector<double>;

inline Tensor TensorOf(const Values& values, ElementType type = ElementType::kFloat) {
  return FromDoubles({type, {std::ssize(values)}}, values);
}

inline Job SmallJob(int64_t inputs, int64_t outputs, ElementType type = ElementType::kFloat) {
  return {.buffers = {{"x", Role::kIn, {type, {inputs}}, DefaultFill(type)},
                      {"y", Role::kOut, {type, {outputs}}}},
          .launches = {{.global = {1}, .args = {BufferArgument(0), BufferArgument(1)}}}};
}

inline Round FirstRound(const Job& job) {
  return {.fills = {job.buffers[0].fill, Fill()}, .accepted = std::vector<Accepted>(2)};
}

inline Outputs OutputsOf(const Values& y) { return {nullptr, TensorOf(y).data}; }

// One that never gives outputs.
inline Runners FailingEmulator(const Emulated& failure) {
  return {.emulate = [failure](const Job& /*job*/, int /*runs*/) { return failure; }};
}

// Under random rounding, its runs lie `noise` above and below `y` in turn.
inline Runners NoisyEmulator(const Values& y, double noise) {
  return {.emulate = [y, noise](const Job& job, int runs) {
    Emulated emulated;
    for (int run = 0; run < runs; ++run) {
      Values moved = y;
      for (double& value : moved) value += job.options.empty() ? 0 : run % 2 == 0 ? noise : -noise;
      emulated.runs.push_back(OutputsOf(moved));
    }
    return emulated;
  }};
}

}  // namespace kcheck::testing
