#include "core/user_command.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/text.h"

namespace kcheck {

Command UserCommand(const std::vector<std::string>& argv, const Test& test, const Bindings& bindings) {
  Command command{.folder = test.folder};
  for (const std::string& word : argv)
    command.argv.push_back(At(test.where, [&] { return Substitute(word, bindings); }));
  return command;
}

std::string DescribeFailure(std::string_view what, const Finished& finished) {
  constexpr size_t kShown = 2000;
  const std::string_view errors = Trim(finished.errors);
  return fmt::format("{} {}{}{}", what, finished.exit.ok() ? "printed nothing" : Describe(finished.exit),
                     errors.empty() ? "" : "\n",
                     errors.substr(errors.size() - std::min(errors.size(), kShown)));
}

}  // namespace kcheck
