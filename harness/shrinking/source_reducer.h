// Cuts C-like source down for as long as a test accepts what is left. It knows brackets and statements, and
// no more of the language, so it also works on source that does not parse.
#pragma once

#include <functional>
#include <string>
#include <string_view>

namespace kcheck {

// The smallest text that `accepts` took, or else `source`. No text is offered twice, nor any once `stops`.
std::string ReduceSource(std::string_view source, const std::function<bool(const std::string&)>& accepts,
                         const std::function<bool()>& stops);

}  // namespace kcheck
