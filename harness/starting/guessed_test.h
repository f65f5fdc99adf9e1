// One kernel's launch and arguments. Their types and order are the compiler's; sizes and values are guesses.
#pragma once

#include <set>
#include <string>

#include "core/outcome.h"
#include "core/test.h"
#include "harness/capture/signatures.h"

namespace kcheck {

// `text` is the source that the kernel uses. No param or knob gets a name among `taken`.
CaseEntry GuessTest(const KernelFigures& kernel, const capture::Signature& signature, std::string_view text,
                    const std::set<std::string>& taken);

}  // namespace kcheck
