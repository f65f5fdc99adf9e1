// Ties a test's reference to a variant's buffers. Faults are InputErrors without a place.
#pragma once

#include "harness/running/planning/variant.h"

namespace kcheck {

// Checks that the two fit, and sets `operation` and `operands` where the reference is an operator.
void BindReference(Variant& variant);

void RequireFileFits(const Path& npy, const Buffer& buffer);

}  // namespace kcheck
