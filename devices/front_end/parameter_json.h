// A parameter on its way from kcheck-inspect to kcheck. Only sources include this, since JSON's header is
// heavy.
#pragma once

#include <nlohmann/json.hpp>

#include "core/kernel_parameter.h"

namespace kcheck {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(KernelParameter, kind, space, size, name, type_name, base_type_name,
                                   type_qualifiers, access)

}  // namespace kcheck
