// kcheck init
#include <fmt/core.h>

#include "core/files.h"
#include "core/text.h"
#include "harness/cli/command_line.h"
#include "harness/loading/profile_file.h"
#include "harness/starting/starting_case.h"
#include "reports/case_writer.h"

namespace kcheck {
namespace {

struct InitArguments {
  std::string source, out, device;
  std::vector<std::string> macros, include_folders;
};

int WriteStartingCase(const InitArguments& arguments) {
  const Path out =
      arguments.out.empty() ? Path(arguments.source).replace_extension(".yaml") : Path(arguments.out);
  if (std::filesystem::exists(std::filesystem::symlink_status(out))) {
    throw InputError(out.string() + " is there already; choose another name with --out");
  }
  StartingRequest request{arguments.source, std::filesystem::absolute(out).parent_path(), arguments.macros,
                          arguments.include_folders};
  std::vector<std::string> devices;
  if (!arguments.device.empty()) {
    request.board = FindProfile(arguments.device);
    if (!request.board)
      throw InputError(
          fmt::format("'{}' is no profile; `kcheck devices` lists them", Printable(arguments.device)));
    const bool is_file = std::filesystem::exists(arguments.device.substr(0, arguments.device.rfind('#')));
    devices = {is_file ? std::filesystem::proximate(arguments.device, request.case_folder).string()
                       : arguments.device};
  }
  const std::vector<CaseEntry> entries = At({arguments.source}, [&] { return StartingCase(request); });
  WriteFile(out,
            FormatCase(entries, {"Correct what is marked as guessed before you trust a verdict."}, devices));
  fmt::print("Wrote {}. Correct its sizes, add a reference, then:  kcheck run {}\n", out.string(),
             ShellQuote(out.string()));
  return 0;
}

}  // namespace

void AddInitCommand(CommandLine& line) {
  static InitArguments arguments;
  line.Add("init", "Write a starting case from the signatures of a source's kernels",
           "kcheck init gemm.cl    # writes gemm.yaml\n"
           "kcheck init rope.cl -D PRECISION=32 -I include --device adreno-750",
           [] { return WriteStartingCase(arguments); })
      .Option("source", "KERNEL.cl", arguments.source, "The OpenCL C source")
      .Option("-D,--define", "NAME[=VALUE]", arguments.macros, "Define a macro")
      .Option("-I,--include", "DIR", arguments.include_folders, "Look for included files here too")
      .Option("-d,--device", "PROFILE", arguments.device, "Build with this board's extensions (default: all)")
      .Option("-o,--out", "FILE", arguments.out, "The case file (default: beside the source)");
}

}  // namespace kcheck
