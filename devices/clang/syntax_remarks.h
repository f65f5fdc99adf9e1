// Remarks on what some vendor's compiler refuses, and only the syntax tree shows. FindQuirk reads them.
#pragma once

#include <memory>

namespace clang {
class FrontendAction;
}

namespace kcheck {

// Does `action`, and prints the remarks on standard error if the source has no error.
std::unique_ptr<clang::FrontendAction> WithSyntaxRemarks(std::unique_ptr<clang::FrontendAction> action);

}  // namespace kcheck
