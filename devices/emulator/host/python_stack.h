// The calling thread's Python frames, where the process has an interpreter of version 3.10 or later.
#pragma once

#include <functional>
#include <vector>

#include "core/finding.h"

namespace kcheck::emulator {

// Innermost first. A library that has let go of the interpreter's lock may hold a lock of its own, for which
// another Python thread waits. So among several threads it is taken only if `may_wait` says so.
std::vector<StackFrame> PythonStack(const std::function<bool()>& may_wait);
// Whether that address is in the interpreter.
bool IsInPython(const void* address);

}  // namespace kcheck::emulator
