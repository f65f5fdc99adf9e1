// Estimates a kernel's registers from the values that are live at once.
#pragma once

#include <llvm-c/Target.h>

#include <cstdint>

namespace kcheck::inspect {

// The most bytes that one work-item holds at any point of an optimised function. Values that are the same for
// a whole work-group are left out, as is what one instruction can work out again from a value that is
// counted.
int64_t PeakLiveBytes(LLVMValueRef function, LLVMTargetDataRef layout);

}  // namespace kcheck::inspect
