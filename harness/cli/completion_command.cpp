// kcheck completion
#include <fmt/core.h>

#include "core/embedded.h"
#include "core/text.h"
#include "harness/cli/command_line.h"
#include "harness/loading/profile_file.h"

namespace kcheck {

EmbeddedFiles CompletionFiles();

namespace {

int PrintCompletion(const CommandLine& line) {
  std::vector<std::string> subcommands, devices = {"all", "cpu", "gpu", "emulator", "oclgrind"};
  std::string cases;
  for (const auto& [name, options] : line.OptionsBySubcommand()) {
    subcommands.push_back(name);
    cases += fmt::format("      -*:{}) words='{}' ;;\n", name, Join(options, " "));
  }
  for (const Profile& profile : ShippedProfiles()) devices.push_back(profile.name);
  std::string script = ReplaceAll(EmbeddedText(CompletionFiles(), "completion.bash"), "@OPTIONS@", cases);
  script = ReplaceAll(ReplaceAll(script, "@SUBCOMMANDS@", Join(subcommands, " ")), "@DEVICES@",
                      Join(devices, " "));
  fmt::print("{}", script);
  return 0;
}

}  // namespace

void AddCompletionCommand(CommandLine& line) {
  line.Add("completion", "Print a shell completion script", "source <(kcheck completion)",
           [&line] { return PrintCompletion(line); });
}

}  // namespace kcheck
