// Where a kernel test's findings lie in the user's files.
#pragma once

#include "core/result.h"
#include "core/variant.h"
#include "harness/running/source_tracer.h"

namespace kcheck {

// Gives each its file, and the line there. The lines of a built-in operator stay those of the dump's
// kernel.cl.
void TraceFindings(const Variant& variant, SourceTracer& tracer, Verdict& verdict);

}  // namespace kcheck
