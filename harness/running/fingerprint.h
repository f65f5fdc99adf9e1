// Identifies the work behind a result, so that --resume can tell whether it still holds.
#pragma once

#include <string>

#include "harness/running/planning/variant.h"
#include "harness/running/target.h"

namespace kcheck {

// Changes with the case file, the files that it names, the variant's source, the driver and kcheck's release.
// Empty where the work depends on a program of the user's, whose changes cannot be seen.
std::string Fingerprint(const Variant& variant, const Target& target);

}  // namespace kcheck
