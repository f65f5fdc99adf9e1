// How a board and a program's build options become clang's arguments, macros and headers. The emulator and
// kcheck-clang both follow these rules, so they accept the same sources and take the same paths in them.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "core/profile.h"

namespace kcheck {

// Which extensions a build may use.
enum class Features {
  kKnown,     // Those that the board is known to have.
  kPossible,  // Also those of which its profile says nothing.
  kAll,
};

// The name of a source in messages and debug information.
inline constexpr std::string_view kMainFile = "kernel.cl";
// Before the value of qcom_reqd_sub_group_size, in a function's annotation.
inline constexpr std::string_view kQualcommWidth = "qcom_reqd_sub_group_size:";

// The OpenCL C of one build. The caller chooses the target and what is made.
struct Dialect {
  std::vector<std::string> arguments;  // For clang's front end, not for its driver.
  std::vector<std::string> warnings;   // The program's own -w and -Werror.
  // These two go before the source, in this order, in place of clang's own headers.
  std::string macros;
  std::string declarations;
};

// Options that are not for clang are passed over.
Dialect DialectOf(const Profile& board, Features features, std::string_view options);

// Whether this word of a program's options changes what its source means, on any compiler.
bool ChangesMeaning(std::string_view option);

}  // namespace kcheck
