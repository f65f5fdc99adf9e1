// The job of a test's reference kernel.
#pragma once

#include "core/variant.h"

namespace kcheck {

// It has no buffers of its own: its arguments are those of the variant's job.
Job ReferenceJob(const Variant& variant, const KernelReference& stated, std::string_view device_macros);

}  // namespace kcheck
