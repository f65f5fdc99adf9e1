#include "harness/planning/user_generator.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/text.h"
#include "core/user_command.h"
#include "harness/planning/launch_sizes.h"

namespace kcheck {
namespace {

constexpr std::string_view kLaunchLine = "// kcheck:";

Shape SizesIn(std::string_view list) {
  Shape sizes;
  for (const std::string& word : SplitWords(ReplaceAll(list, ",", " "))) {
    const Value size = ParseValue(word);
    if (!std::holds_alternative<int64_t>(size))
      throw InputError(fmt::format("'{:.40}' is not a whole number", word));
    sizes.push_back(std::get<int64_t>(size));
  }
  return sizes;
}

void ApplyLaunchLine(std::string_view line, Launch& launch) {
  for (const std::string& word : SplitWords(ReplaceAll(line, ", ", ","))) {
    const std::string key = word.substr(0, word.find('=')),
                      value = word.substr(std::min(key.size() + 1, word.size()));
    if (key == "kernel") {
      launch.kernel = value;
    } else if (key == "global" || key == "local") {
      (key == "global" ? launch.global : launch.local) = SizesIn(value);
    } else {
      throw InputError(UnknownName("key", key, {"kernel", "global", "local"}));
    }
  }
  SettleSizes(launch);
}

void ApplyLaunchLines(std::string_view source, std::vector<Launch>& launches) {
  size_t next = 0;
  for (const std::string_view line : SplitLines(source)) {
    if (!Trim(line).starts_with(kLaunchLine) || launches.empty()) continue;
    if (next == launches.size()) throw InputError("there are more of them than the test has launches");
    ApplyLaunchLine(Trim(line).substr(kLaunchLine.size()), launches[next++]);
  }
  for (const Launch& launch : launches) {
    if (launch.global.empty() && !launch.args.empty())
      throw InputError("neither they nor the test give a global size");
  }
}

}  // namespace

SourceText RunUserGenerator(const Test& test, const Bindings& bindings, std::vector<Launch>& launches) {
  const Finished finished =
      RunToEnd(UserCommand(std::get<SourceGenerator>(test.subject).argv, test, bindings), test.timeout);
  if (!finished.exit.ok() || Trim(finished.output).empty())
    throw ToolError(DescribeFailure("the generator", finished));
  if (std::ssize(finished.output) > kMaxTextFileBytes) {
    throw ToolError(fmt::format("the generator printed over {} bytes", WithCommas(kMaxTextFileBytes)));
  }
  try {
    ApplyLaunchLines(finished.output, launches);
  } catch (const InputError& error) {
    throw ToolError(fmt::format("the generator's '{}' lines: {}", kLaunchLine, error.what()));
  }
  return {test.where, WithLineFeeds(finished.output), test.folder};
}

}  // namespace kcheck
