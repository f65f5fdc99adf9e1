// `command:`: a whole program as the thing under test.
#pragma once

#include "harness/running/trial.h"

namespace kcheck {

Verdict RunProgramTrial(const Variant& variant, const Target& target, const TrialSettings& settings);

}  // namespace kcheck
