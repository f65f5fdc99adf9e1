// The LAYOUT and PRECISION knobs. As in a mobile runtime, a tensor is packed into the form that the
// kernels work on, and the result is unpacked again.
//
// A tensor is seen as [N, C, S], with its spatial axes joined. Besides X_LOAD, a stored tensor `x` has:
//   X_AT(n, c, s)            an element
//   X_PUT(n, c, s, values)   writes X_LANES channels from c on: a texel's four, or one
//   X_PLAIN                  whether it is a row-major buffer of `real`
#pragma once

#include "kernels/operator.h"

namespace kcheck::kernels {

// Each adds its knob only where all inputs are float.
void AddPrecisionKnob(ScheduleSpace& space, const Operation& operation);
// Also needs spatial axes; says whether it added the knob.
bool AddLayoutKnob(ScheduleSpace& space, const Operation& operation);

// Declare the operator's next input or output, held as the schedule says.
void StoredInput(Program& program, const std::string& name);
void StoredOutput(Program& program, const std::string& name, const TensorType& type);
// A row-major scratch buffer of `real` with the same macros.
void PlainScratch(Program& program, const std::string& name, const Shape& shape);

// Channels that one write to a stored tensor holds.
int64_t StoredLanes(const Program& program);

}  // namespace kcheck::kernels
