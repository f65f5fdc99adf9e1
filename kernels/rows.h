// The schedule for operators that combine the elements along some axes. Those elements make a row; WG_X
// work-items share one, and a work-group takes WG_Y rows.
#pragma once

#include "kernels/operator.h"

namespace kcheck::kernels {

ScheduleSpace RowSpace(const Shape& shape, const std::vector<size_t>& axes);

// Defines ROWS, LENGTH and ELEMENT(row, k), and gives the kernel's name and sizes.
Kernel RowKernel(Program& program, const Shape& shape, const std::vector<size_t>& axes);

// Defines `real NAME(real, real)` by a part of formulas.cl, and `real NAME_across(shared, value)`, which
// combines the values of the work-items that share a row.
void IncludeCombiner(Program& program, const std::string& name, const std::string& formula);

// Shortens the first input's rows to about two rounds of their work-items, and leaves few rows.
void ReduceRows(Operation& operation, const Bindings& schedule, const std::vector<size_t>& axes);

std::vector<size_t> AxesFrom(size_t first, size_t rank);

}  // namespace kcheck::kernels
