// Decides what a failure's dump holds.
#pragma once

#include <string>

#include "harness/running/trial.h"

namespace kcheck {

// The trial has its rounds. Returns the dump's folder, relative to `out`.
std::string DumpFailure(const Result& result, const Trial& trial, const Variant& variant,
                        const Target& target, const Path& out);

}  // namespace kcheck
