// Writes an imported model as a case file with its data.
#pragma once

#include "harness/models/models.h"

namespace kcheck {

// Writes case.yaml, the layers' inputs in data/, and the reference's outputs in outputs/.
// Returns the number of tests. Throws ToolError.
int64_t WriteModelCase(const ImportedModel& model, const Path& folder);

}  // namespace kcheck
