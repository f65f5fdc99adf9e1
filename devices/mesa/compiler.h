// Mesa's compiler for a GPU that is not here, and the figures that it prints.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "core/outcome.h"

namespace kcheck::mesa {

struct Build {
  Outcome outcome;                 // With each kernel's figures.
  std::vector<std::string> notes;  // Those figures in words, with the spills: a line for each kernel.
};

// Compilers are kept running for the next call. Throws ToolError where Mesa is not fetched. Safe to call from
// many threads.
Build Compile(const std::string& gpu, const std::string& source, const std::string& options, double seconds);

// `printed` is guest/server.c's answer to one request, up to where it ended by `exit`, if it did.
Build ReadAnswer(std::string_view printed, const Exit& exit);

}  // namespace kcheck::mesa
