// References that the user wrote: a plain kernel, or a command. Their failures are ToolErrors.
#pragma once

#include <map>
#include <string>

#include "harness/running/checking/checks.h"

namespace kcheck {

Outputs RunReferenceKernel(const Variant& variant, const Round& inputs, const RunOnCpu& run_on_cpu);

// By the name of each output.
std::map<std::string, Tensor> RunReferenceCommand(const Variant& variant, const Round& inputs);

// All besides the buffers that the reference's values depend on. Variants with equal recipes share them.
std::string ReferenceRecipe(const Variant& variant);

}  // namespace kcheck
