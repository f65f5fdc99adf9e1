// OpenCL C as tokens, before preprocessing: enough to follow includes and to find a source's kernels.
// What a kernel needs of a device is never taken from here; only a compiler knows that.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace kcheck {

// Tokens point into the source. Comments are left out.
struct SourceToken {
  std::string_view
      text;  // A word, a number, a quoted literal, one sign, or a whole directive from its '#' on.

  bool is_directive() const { return text.size() > 1 && text[0] == '#'; }
  // A directive's tokens after the '#'.
  std::vector<SourceToken> Parts() const;
};
std::vector<SourceToken> Tokenize(std::string_view source);

struct KernelDefinition {
  std::string name;
  std::string_view text;        // From its first qualifier to its closing brace.
  std::string_view parameters;  // Between its parentheses.
};
// In every branch of every #if; not those that macros make.
std::vector<KernelDefinition> FindKernels(std::string_view source);

bool CallsPrintf(std::string_view source);

// The source with every kernel that those in `names` do not use blanked out. Lines keep their numbers.
std::string IsolateKernels(std::string_view source, std::vector<std::string_view> names);

}  // namespace kcheck
