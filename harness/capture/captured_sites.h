// Places in a captured source, traced to the user's own files.
#pragma once

#include "core/variant.h"
#include "harness/running/source_tracer.h"

namespace kcheck::capture {

// The line that names the kernel, where it is in the source's own text.
std::vector<FindingSite> DefinitionOf(const std::string& kernel, const Variant& variant,
                                      SourceTracer& tracer);

// For a finding of the variant's job.
void TraceSites(const Variant& variant, SourceTracer& tracer, Finding& finding);

}  // namespace kcheck::capture
