// Where keys tie, an index has many right values, and one range for it lets wrong ones through too.
#pragma once

#include "harness/oracles/oracle.h"

namespace kcheck {

// Gives the check of a sort or a top-k a next round that holds each index against its key, and against the
// others of its row. A suppression that may go several ways is left unchecked. Any other check stays.
Check WithTiesSettled(Check check, const Variant& variant);

}  // namespace kcheck
