// A program's build options, as the board takes them.
#pragma once

#include <string>

#include "core/profile.h"
#include "core/trait.h"
#include "core/varied_rounding.h"

namespace kcheck::emulator {

struct BuildOptions {
  bool non_uniform_groups = false;
  bool flush_denormals = false;
  bool create_library = false;
  bool always_optimise = false;  // By -kcheck-optimise; else only where a launch is large enough to gain.
  std::optional<unsigned> gang_width;  // By -kcheck-width=N.
  bool print_passes = false;           // By -kcheck-print-passes.
  std::optional<VariedRounding> varied_rounding;
  std::optional<Trait> forbidden_trait;
  std::string error;  // Why the board refuses them.
  std::string lack;   // One that the board may take, and the emulator does not know.
};

BuildOptions ReadOptions(const Profile& board, std::string_view options);
BuildOptions ReadLinkOptions(const Profile& board, std::string_view options);

}  // namespace kcheck::emulator
