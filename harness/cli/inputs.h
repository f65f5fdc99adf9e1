// Turns the paths given to `kcheck run` into cases.
#pragma once

#include <string>
#include <vector>

#include "core/test.h"

namespace kcheck {

struct Inputs {
  std::vector<CaseFile> cases;
  std::vector<std::string> notes;
};

// Case files, bare .cl sources, and folders of case files. Throws InputError.
Inputs LoadInputs(const std::vector<std::string>& paths, const Bindings& settings);

}  // namespace kcheck
