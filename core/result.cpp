#include "core/result.h"

#include "core/text.h"

namespace kcheck {

Verdict ErrorVerdict(std::string_view why) {
  const std::vector<std::string_view> lines = SplitLines(why.empty() ? "no reason was given" : why);
  return {.status = Status::kError,
          .message = std::string(lines.at(0)),
          .details = {lines.begin() + 1, lines.end()}};
}

}  // namespace kcheck
