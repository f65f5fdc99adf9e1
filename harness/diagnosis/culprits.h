// Finds which kernels of a program keep it from building, by building it with some of them left out.
#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "core/job.h"
#include "core/result.h"

namespace kcheck {

struct KernelText {
  std::string name;
  size_t begin = 0;
  size_t end = 0;
};
// The kernel definitions that are spelt out. It needs no compiler, since the source may be one that none
// accepts; a kernel that a macro writes is not seen, and counts as code that all kernels share.
std::vector<KernelText> FindKernelTexts(std::string_view source);

// Where the source has several kernels, puts those at fault into `failure`, or says that the program fails
// only as a whole or outside its kernels. `build` is given jobs with no launches.
void NameCulprits(const Job& job, const std::function<Verdict(const Job&)>& build, Verdict& failure);

}  // namespace kcheck
