// `command:`: a whole program as the subject of a test.
#pragma once

#include "harness/targets/target.h"
#include "harness/trial/subject.h"

namespace kcheck {

std::unique_ptr<Subject> MakeProgramSubject(const Variant& variant, const Target& target);

}  // namespace kcheck
