// A variant: a test under one schedule, as a job that has no rounds yet.
#pragma once

#include <optional>
#include <vector>

#include "core/test.h"

namespace kcheck {

struct Variant {
  const Test* test = nullptr;
  Bindings bindings;
  Job job;
  std::vector<Path> files;  // By buffer: where its input is read from, if it is.

  // Where an operator is the reference: that, and the buffers that it reads.
  std::optional<Operation> operation;
  std::vector<int> operands;
  std::optional<Job> reference_job;  // Where a kernel is the reference. It takes the buffers of `job`.
  Method method;
  bool reduced = false;            // It is a smaller problem than the test states.
  bool passes_on_outputs = false;  // It is run once, on the stated inputs, and its outputs are kept.
};

}  // namespace kcheck
