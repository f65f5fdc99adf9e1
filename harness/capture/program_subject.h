// `command:`: a whole program as the subject of a test.
#pragma once

#include "harness/running/kernel_trial.h"
#include "harness/trial/subject.h"

namespace kcheck {

std::unique_ptr<Subject> MakeProgramSubject(const Variant& variant, const TrialContext& context);

}  // namespace kcheck
