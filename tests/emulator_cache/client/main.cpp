// emulator_cache_client plain|rich OPTIONS SOURCE: builds the source, launches its kernel `k`, and prints the
// first number of its first argument, its findings and the build's log.
#include <fmt/format.h>

#include "tests/emulator_checks/launcher.h"

int main(int count, char** words) {
  namespace emulator = kcheck::emulator;
  if (count != 4) return 2;
  const bool is_rich = words[1] == std::string_view("rich");
  const emulator::BuildResult built =
      emulator::Build(is_rich ? emulator::RichBoard() : emulator::PlainBoard(), words[3], words[2]);
  if (built.program) {
    emulator::Launcher launcher(built.program, "k");
    const std::vector<std::string> findings = emulator::Summaries(launcher.Run());
    fmt::print("{}\n{}", launcher.Read<int>(0, 1)[0], fmt::join(findings, "\n"));
  }
  fmt::print("{}", built.log);
  return built.program ? 0 : 1;
}
