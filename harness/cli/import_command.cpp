// kcheck import
#include <fmt/core.h>

#include "core/text.h"
#include "harness/cli/command_line.h"
#include "harness/models/model_case.h"
#include "harness/running/prepare.h"

namespace kcheck {
namespace {

struct ImportArguments {
  std::string model;
  std::string out;
  std::vector<std::string> settings;
};

int ImportModel(const ImportArguments& arguments) {
  const Path folder = arguments.out.empty() ? Path(arguments.model).stem().string() + "-case" : arguments.out;
  // It is written to be edited, so an earlier one may hold someone's work.
  for (const char* name : {"case.yaml", "data", "outputs"}) {
    if (std::filesystem::exists(folder / name))
      throw InputError(
          fmt::format("{} exists; remove it, or choose another --out", (folder / name).string()));
  }
  if (!IsModel(arguments.model))
    throw InputError({arguments.model}, "this is neither an .onnx file nor a MACE deployment");
  const Bindings settings = ParseSettings(arguments.settings);
  ImportedModel model = LoadModel(arguments.model, settings);
  int64_t unsupported = 0;
  for (const PlannedTest& planned : CheckedPlan({model.tests}, {.settings = settings})) {
    if (planned.test.unsupported.empty()) continue;
    ++unsupported;
    fmt::print("not supported: {}: {}\n", planned.test.name, planned.test.unsupported);
  }
  const int64_t count = WriteModelCase(model, folder);
  for (const std::string& note : model.notes) fmt::print("note: {}\n", note);
  fmt::print("Wrote {}. Next: kcheck run {}\n", Counted(count, "test"),
             ShellQuote((folder / "case.yaml").string()));
  return unsupported > 0 || count == 0 ? 3 : 0;
}

}  // namespace

void AddImportCommand(CommandLine& line) {
  static ImportArguments arguments;
  line.Add("import", "Write a model's layers as a case file to edit",
           "kcheck import model.onnx --set height=224 --set width=224\n"
           "kcheck import deployment.yml --out cases/net",
           [] { return ImportModel(arguments); })
      .Option("model", "PATH", arguments.model, "An ONNX model, or a MACE deployment file")
      .Option("-o,--out", "DIR", arguments.out, "Where case.yaml and its data go (default: NAME-case)")
      .Option("--set", "NAME=VALUE", arguments.settings, "Give a dynamic size, or pin a knob");
}

}  // namespace kcheck
