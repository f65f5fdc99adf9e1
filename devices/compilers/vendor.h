// Vendors' compilers that run with no GPU: ptxas, clang's amdgcn, ocloc, Mesa, or any command.
#pragma once

#include <optional>
#include <string>

#include "core/files.h"
#include "core/job.h"
#include "core/outcome.h"
#include "core/profile.h"

namespace kcheck {

// What is missing and how to install it; nothing where all is there.
std::optional<std::string> MissingPart(const OfflineCompiler& compiler);

// The programs and scripts that judge a source for this board, where they are installed.
std::vector<Path> CompilerFiles(const Profile& board);

struct VendorBuild {
  Outcome outcome;         // Its figures are still in its log, unless it is Mesa's.
  bool own_target = true;  // False where this release no longer knows the board, and built for a later one.
  // Why the vendor's compiler could not be asked, such as a built-in function that libclc lacks.
  std::string obstacle;
  std::vector<std::string> notes;  // Its figures in words, where it has more than KernelFigures holds.
};
// The board must have a compiler. `kernels` are for a command that is run once for each.
VendorBuild BuildWithVendor(const Job& job, const Profile& board, const std::vector<std::string>& kernels);

}  // namespace kcheck
