// Reads what a kernel declares from the code that clang has made of it for SPIR.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "core/kernel_parameter.h"

namespace llvm {
class Function;
}

namespace kcheck {

// A pipe counts as a buffer, and a queue as a value.
std::vector<KernelParameter> ParametersOf(const llvm::Function& kernel);

// Those of an attribute such as reqd_work_group_size; none where the kernel lacks it.
std::vector<uint64_t> NumbersOfAttribute(const llvm::Function& kernel, std::string_view attribute);

}  // namespace kcheck
