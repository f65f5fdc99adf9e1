// ONNX models and MACE deployments as cases: a test for each distinct layer, and one for the whole chain.
#pragma once

#include "harness/models/network.h"

namespace kcheck {

struct ImportedModel {
  CaseFile tests;
  NamedTensors outputs;  // The reference's.
  std::vector<std::string> notes;
};

// An .onnx file, or YAML with MACE's `models:`. Throws InputError for another framework's model.
bool IsModel(const Path& path);

// `settings` (--set) give dynamic sizes, and knobs. Throws InputError.
ImportedModel LoadModel(const Path& path, const Bindings& settings);

}  // namespace kcheck
