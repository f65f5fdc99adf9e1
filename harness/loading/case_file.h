// Case files. Every fault is an InputError that starts with file:line.
#pragma once

#include "core/test.h"

namespace kcheck {

// `settings` (--set) replace the params that they name. Knobs are left to the planner.
CaseFile LoadCaseFile(const Path& path, const Bindings& settings);

}  // namespace kcheck
