// A framework's dump of kernel source. It holds no launch sizes, so its tests are only built.
#pragma once

#include "core/test.h"

namespace kcheck {

// A test for each kernel, built as the framework would build it. `macros` come from --set.
// `preludes` are files beside it that are built before it.
CaseFile LoadBareSource(const Path& path, const Bindings& macros, const std::vector<Path>& preludes = {});

}  // namespace kcheck
