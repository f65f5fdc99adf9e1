// Return addresses as functions, files and lines.
#pragma once

#include <span>
#include <vector>

#include "core/finding.h"

namespace kcheck::emulator {

// From the program's call of OpenCL up to `main`. A stripped program still has its exported functions, and
// its libraries' names with offsets.
std::vector<StackFrame> NativeStack(std::span<void* const> returns);
// The file of the program or library that made that call.
std::string CallingModule(std::span<void* const> returns);

}  // namespace kcheck::emulator
