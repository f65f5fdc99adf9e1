// Makes one self-contained text of a source, its macros and the files that it includes, so that the same
// bytes are hashed, sent to a board and dumped.
#pragma once

#include <string>

#include "core/test.h"

namespace kcheck {

struct WholeSource {
  std::string text;
  std::string options;  // Less the -I folders, which have been used up.
};

// `options` has its ${NAME}s replaced already; its -I folders start at `case_folder`. An #include that is not
// found stays as it is: it may be in a branch that is not taken, and otherwise the compiler names it.
WholeSource MakeWhole(const SourceText& source, const Bindings& macros, const std::string& options,
                      const Path& case_folder);

}  // namespace kcheck
