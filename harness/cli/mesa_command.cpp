// kcheck mesa
#include <fmt/core.h>

#include "core/text.h"
#include "devices/mesa/trees.h"
#include "harness/cli/command_line.h"

namespace kcheck {
namespace {

struct MesaArguments {
  std::vector<std::string> gpus;
  std::string mirror;
  bool dry_run = false;
};

int FetchMesa(const MesaArguments& arguments) {
  std::vector<std::string> gpus;
  for (const std::string& given : arguments.gpus) {
    const std::string name = Lowercase(given);
    for (const std::string& gpu : name == "all" ? mesa::GpuNames() : std::vector{name})
      gpus.push_back(gpu.starts_with("mesa-") ? gpu.substr(5) : gpu);
  }
  mesa::Install(gpus, arguments.mirror, [&](int64_t bytes) {
    if (bytes > 0) {
      fmt::print("{} MB of Debian's packages to download, about five times that unpacked, into {}\n",
                 (bytes + 500'000) / 1'000'000, mesa::Folder().string());
    }
    std::fflush(stdout);
    return !arguments.dry_run;
  });
  for (const std::string& gpu : mesa::GpuNames()) {
    if (mesa::VersionFile(gpu)) fmt::print("--device mesa-{:<12}Mesa {}\n", gpu, mesa::Version(gpu));
  }
  return 0;
}

}  // namespace

void AddMesaCommand(CommandLine& line) {
  static MesaArguments arguments;
  line.Add("mesa", "Fetch Mesa's compilers for Mali, Adreno and V3D into the cache; it needs no root",
           "kcheck mesa mali-t860\n"
           "kcheck mesa all --dry-run    # only says how large that is",
           [] { return FetchMesa(arguments); })
      .Option("gpus", "GPU", arguments.gpus, "all, or any of " + Join(mesa::GpuNames(), ", "))
      .Option("--mirror", "URL", arguments.mirror,
              "A Debian mirror (default: this machine's, or Debian's own)")
      .Flag("--dry-run", arguments.dry_run, "Say how much there is to download, and stop");
}

}  // namespace kcheck
