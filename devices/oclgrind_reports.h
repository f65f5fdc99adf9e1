// Reads Oclgrind's log. Its launches return success whatever it finds, and even when it gives up.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/finding.h"

namespace kcheck {

// Oclgrind ignores #line when it quotes the source, so the lines are taken from `source`.
std::vector<Finding> OclgrindFindings(std::string_view log, std::string_view source);

// Oclgrind's message, if it stopped or reported something that is not the kernel's fault.
std::optional<std::string> OclgrindComplaint(const std::string& log);

}  // namespace kcheck
