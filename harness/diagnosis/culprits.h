// Finds which kernels of a program keep it from building, by building it with some of them left out.
#pragma once

#include <functional>

#include "core/job.h"
#include "core/result.h"

namespace kcheck {

// Where the source has several kernels, puts those at fault into `failure`, or says that the program fails
// only as a whole or outside its kernels. `build` is given jobs with no launches.
void NameCulprits(const Job& job, const std::function<Verdict(const Job&)>& build, Verdict& failure);

}  // namespace kcheck
