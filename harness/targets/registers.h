// Whether a kernel's registers leave room for its work-group on a board that is not here.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/job.h"
#include "core/outcome.h"
#include "core/profile.h"
#include "core/result.h"
#include "devices/compilers/clang.h"

namespace kcheck {

// A failure where the board's own compiler gave the count or the limit, a risk where another did, and
// otherwise a pass, whose details say what could not be counted. Compiles only where a work-group is larger
// than the size that any kernel gets.
Verdict HoldAgainstRegisters(const Job& job, std::vector<KernelFigures> kernels, const Profile& board);

// Converts LLVM's register count to the board's.
int64_t FittedRegisters(const AllocatedRegisters& allocated, const Profile& board);

}  // namespace kcheck
