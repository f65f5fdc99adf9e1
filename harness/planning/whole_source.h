// Makes one self-contained text of a source, its macros and the files that it includes, so that the same
// bytes are hashed, sent to a board and dumped.
#pragma once

#include <string>

#include "core/test.h"

namespace kcheck {

// The values as a source and its options get them. An expression is one value: worked out where it is in
// whole numbers, and else in brackets.
Bindings AsMacros(const Bindings& bindings);

struct WholeSource {
  std::string text;
  std::string options;  // Less the -I folders, which have been used up.
};

// `options` has its ${NAME}s replaced already; its -I folders start at `case_folder`. `device_macros` are
// lines that define what the device's compiler does.
WholeSource MakeWhole(const SourceText& source, const Bindings& macros, std::string options,
                      const Path& case_folder, std::string_view device_macros = {});

}  // namespace kcheck
