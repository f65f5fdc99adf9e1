// The kernels of matrix products and convolutions, for operators that read their factors in their own way.
// The operation is the plain matmul, dense or conv that the operator amounts to. The caller declares the
// buffers, with the output as `y`.
#pragma once

#include "kernels/operator.h"

namespace kcheck::kernels::matmul {

ScheduleSpace Space(const Operation& operation);
Shape ResultShape(const Operation& plain);
// Needs A_LOAD(i), B_LOAD(i) or B_ELEMENT(k, column), B_PLAIN and RESULT(sum, i).
void AddKernel(Program& program, const Operation& plain, const Names& reads);
void Reduce(Operation& operation, const Bindings& schedule);

}  // namespace kcheck::kernels::matmul

namespace kcheck::kernels::conv {

ScheduleSpace Space(const Operation& operation);
Shape ResultShape(const Operation& plain);
// Needs what storage.h defines for `x`, `w` and `y`, and RESULT(sum, filter).
void AddKernel(Program& program, const Operation& plain, const Names& reads);
void ReduceForward(Operation& operation, const Bindings& schedule);

}  // namespace kcheck::kernels::conv
