// kcheck init
#include <fmt/core.h>

#include "core/files.h"
#include "core/text.h"
#include "harness/cli/command_line.h"
#include "harness/loading/starting_case.h"
#include "reports/case_writer.h"

namespace kcheck {
namespace {

struct InitArguments {
  std::string source, out;
};

int WriteStartingCase(const InitArguments& arguments) {
  const Path out =
      arguments.out.empty() ? Path(arguments.source).replace_extension(".yaml") : Path(arguments.out);
  if (std::filesystem::exists(std::filesystem::symlink_status(out))) {
    throw InputError(out.string() + " is there already; choose another name with --out");
  }
  const Path source =
      std::filesystem::proximate(arguments.source, std::filesystem::absolute(out).parent_path());
  const std::vector<CaseEntry> entries =
      At({arguments.source}, [&] { return StartingCase(ReadTextFile(arguments.source), source.string()); });
  WriteFile(out,
            FormatCase(entries, {"Sizes and roles are guesses: correct them before you trust a verdict."}));
  fmt::print("Wrote {}. Correct its sizes, add a reference, then:  kcheck run {}\n", out.string(),
             ShellQuote(out.string()));
  return 0;
}

}  // namespace

void AddInitCommand(CommandLine& line) {
  static InitArguments arguments;
  line.Add("init", "Write a starting case from the signatures of a source's kernels",
           "kcheck init gemm.cl    # writes gemm.yaml", [] { return WriteStartingCase(arguments); })
      .Option("source", "KERNEL.cl", arguments.source, "The OpenCL C source")
      .Option("-o,--out", "FILE", arguments.out, "The case file (default: beside the source)");
}

}  // namespace kcheck
