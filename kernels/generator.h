// The built-in generator: an operator, its shapes and a schedule give OpenCL C 1.2 and its launches.
// Faults in the operator or its attributes are InputErrors without a place.
#pragma once

#include <string>
#include <vector>

#include "core/job.h"
#include "core/operation.h"
#include "core/schedule.h"

namespace kcheck::kernels {

std::vector<std::string> OperatorNames();

struct ScheduleSpace {
  std::vector<Knob> knobs;
  Bindings defaults;  // A value for each knob.
  std::vector<Expression> where;
};
ScheduleSpace SpaceOf(const Operation& operation);

struct Generated {
  // Source, options, buffers and launches; no rounds. The buffers are the operator's inputs in order (kIn),
  // its outputs in order (kOut), then any scratch, each with the operator's own type and shape.
  Job job;
  Method method;
};
// `schedule` has a value for each knob, which need not be from the knob's own list.
Generated Generate(const Operation& operation, const Bindings& schedule);

// A smaller problem that keeps the schedule's ragged edges, for simulators. Unchanged where it is small
// already.
Operation Reduced(const Operation& operation, const Bindings& schedule);

}  // namespace kcheck::kernels
