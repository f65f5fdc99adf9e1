// All that a source could leave behind for the text that follows it, over every branch of every #if.
#pragma once

#include <optional>
#include <set>
#include <string>
#include <string_view>

namespace kcheck {

struct FileScope {
  std::set<std::string, std::less<>> names;   // Functions, variables, types, tags and enumerators.
  std::set<std::string, std::less<>> macros;  // Defined or undefined.
  std::set<std::string, std::less<>> extensions;
  bool macros_make_kernels = false;
};

// Nothing where the source does something whose effect cannot be listed, or that renaming would change.
std::optional<FileScope> ScanFileScope(std::string_view source);

}  // namespace kcheck
