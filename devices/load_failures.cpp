#include "devices/load_failures.h"

#include "core/process.h"
#include "core/text.h"
#include "core/version.h"

namespace kcheck {

std::vector<std::string> DriverLoadFailures() {
  constexpr double kSeconds = 60;
  const Finished tried = RunToEnd({.argv = {CompanionPath("kcheck-worker"), "--load-failures"}}, kSeconds);
  std::vector<std::string> failures;
  for (const std::string_view line : SplitLines(tried.output)) {
    // A driver may print too.
    if (line.starts_with("the driver ")) failures.push_back(Printable(line));
  }
  return failures;
}

}  // namespace kcheck
