// Makes a variant of a test and a schedule. Its inputs and its reference are left to the oracles.
#pragma once

#include <string>

#include "core/variant.h"

namespace kcheck {

// All but a written kernel's source. With `reduce`, a built-in operator that is its own reference is made
// small enough for a simulator. Throws InputError where the sizes do not work out.
Variant DescribeVariant(const Test& test, const Schedule& schedule, bool reduce = false);

// Adds the written sources: the kernel's and its reference's. `device_macros` are lines that define what the
// device's compiler does. Throws ToolError where the test's own generator fails.
void AddSources(Variant& variant, std::string_view device_macros = {});

// Throws InputError where a launch names no kernel and the source has several.
void RequireKernelNamed(const Test& test);

// A built-in operator with the types of its inputs.
Operation OperationOf(const Test& test, const Bindings& bindings);

}  // namespace kcheck
