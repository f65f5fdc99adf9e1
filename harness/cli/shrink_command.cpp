// kcheck shrink
#include <fmt/core.h>

#include "harness/cli/command_line.h"
#include "harness/shrinking/shrink.h"

namespace kcheck {

void AddShrinkCommand(CommandLine& line) {
  static ShrinkSettings settings;
  static std::string candidate;
  const auto action = [] {
    if (!candidate.empty()) return FailsAsDumped(settings, candidate) ? 0 : 1;
    fmt::print("{}\n", ShrinkDump(settings));
    return 0;
  };
  line.Add("shrink", "Make a dump smaller while it fails the same way",
           "kcheck shrink kcheck-out/dumps/conv1-3f9a1c\n"
           "kcheck shrink dump --device gpu --out small --time-budget 60",
           action)
      .Option("dump", "DUMP", settings.dump, "A dump's folder; it is left as it is")
      .Option("-d,--device", "NAME", settings.device, "Where it fails (default: where it was made, else cpu)")
      .Option("-o,--out", "DIR", settings.out, "The new dump's folder (default: DUMP-shrunk)")
      .Option("--time-budget", "SECONDS", settings.seconds,
              "Stop with the smallest so far after this long (default: 600)")
      .Option("--build-timeout", "SECONDS", settings.build_timeout, "The deadline of a build (default: 120)")
      .Option("--try", "FILE", candidate,
              "Only exit 0 where this source fails with --signature, as a reducer's test")
      .Option("--signature", "TEXT", settings.signature, "For --try");
}

}  // namespace kcheck
