// Prints a source with the files that it includes put into its text. Macros and #if stay as they are.
#pragma once

#include <memory>
#include <string>

namespace clang {
class FrontendAction;
}

namespace kcheck {

// An #include that is not found stays: it may be in a branch that is not taken, and otherwise the device's
// compiler names it. One that a driver would find in `working_folder`, which is no part of the case, becomes
// an #error.
std::unique_ptr<clang::FrontendAction> JoinIncludesAction(std::string working_folder);

}  // namespace kcheck
