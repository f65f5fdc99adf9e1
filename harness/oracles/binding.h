// Ties a test's reference to a variant's buffers, and chooses the inputs that the case leaves open.
#pragma once

#include "core/variant.h"

namespace kcheck {

// Checks that the two fit. Sets the fills, the files, and the operator with its operands where that is the
// reference. Throws InputError.
void BindReference(Variant& variant);

// Throws InputError, without a place, for an operator that is not known or cannot take its inputs.
void RequireValid(const Operation& operation);

}  // namespace kcheck
