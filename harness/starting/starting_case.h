// A first case file for a source, from the signatures that the compiler finds in it.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/profile.h"
#include "core/test.h"

namespace kcheck {

struct StartingRequest {
  Path source;
  Path case_folder;
  std::vector<std::string> macros;  // NAME or NAME=VALUE.
  std::vector<std::string> include_folders;
  std::optional<Profile> board;  // Whose extensions the source sees; without one, all that clang knows.
};

// A test for each kernel, with comments that name what was guessed. Throws InputError, without a place, where
// the source does not build or has no kernel.
std::vector<CaseEntry> StartingCase(const StartingRequest& request);

}  // namespace kcheck
