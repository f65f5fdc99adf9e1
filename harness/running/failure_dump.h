// Decides what a failure's dump holds.
#pragma once

#include "harness/targets/target.h"
#include "harness/trial/subject.h"
#include "reports/dump.h"

namespace kcheck {

// The attempt has its rounds.
Dump DumpOf(const Result& result, const Attempt& failure, const Variant& variant, const Target& target);

}  // namespace kcheck
