// A test's `options` for one variant, and for its reference kernel.
#pragma once

#include <string>

#include "core/test.h"

namespace kcheck {

// Replaces each ${NAME}. Throws InputError.
std::string OptionsFor(const Test& test, const Bindings& bindings);

// Those that describe the source, less any that names something outside `visible`. A reference must not have
// relaxed arithmetic.
std::string ReferenceOptions(const Test& test, const Bindings& bindings, const Bindings& visible);

}  // namespace kcheck
