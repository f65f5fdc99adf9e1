// T1, the JSON in which Kernel Tuner and other tuners describe a kernel and its tuning parameters.
#pragma once

#include <map>

#include "core/test.h"

namespace kcheck {

struct ImportedTuning {
  CaseEntry entry;              // Its comments say what was not carried over.
  std::map<Path, Tensor> data;  // The .npy files that it names, still to be written.
};

// For a case file in `case_folder`. Throws InputError.
ImportedTuning LoadT1File(const Path& path, const Path& case_folder);

}  // namespace kcheck
