// A test and a schedule make a variant: a job, still without its rounds.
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
  Method method;
  bool reduced = false;            // It is a smaller problem than the test states.
  bool passes_on_outputs = false;  // It is run once, on the stated inputs, and its outputs are kept.
};

// Throws InputError where the sizes do not work out, and ToolError where the test's own generator fails.
// With `reduce`, a built-in operator is made small enough for a simulator.
Variant MakeVariant(const Test& test, const Schedule& schedule, bool reduce = false);

// Throws what MakeVariant would, but runs no generator of the user's.
void CheckVariant(const Test& test, const Schedule& schedule);

// A built-in operator with the types of its inputs.
Operation OperationOf(const Test& test, const Bindings& bindings);

}  // namespace kcheck
