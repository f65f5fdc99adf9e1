// kcheck import
#include <fmt/core.h>

#include "core/npy.h"
#include "core/text.h"
#include "harness/cli/command_line.h"
#include "harness/loading/t1_file.h"
#include "harness/models/model_case.h"
#include "harness/running/prepare.h"
#include "reports/case_writer.h"

namespace kcheck {
namespace {

struct ImportArguments {
  std::string model;
  std::string out;
  std::vector<std::string> settings;
};

int ImportTuning(const ImportArguments& arguments, const Path& folder) {
  if (!arguments.settings.empty())
    throw InputError("--set is for models; give it to `kcheck run` for a T1 file's case");
  const ImportedTuning tuning = LoadT1File(arguments.model, folder);
  for (const auto& [path, tensor] : tuning.data) WriteFile(path, FormatNpy(tensor));
  WriteFile(folder / "case.yaml",
            FormatCase({tuning.entry}, {"From the T1 file " + Path(arguments.model).filename().string()}));
  for (const std::string& remark : tuning.entry.comments) fmt::print("note: {}\n", Printable(remark));
  fmt::print("Wrote 1 test. Next: kcheck run {}\n", ShellQuote((folder / "case.yaml").string()));
  return 0;
}

int ImportModel(const ImportArguments& arguments) {
  const Path folder = arguments.out.empty() ? Path(arguments.model).stem().string() + "-case" : arguments.out;
  // It is written to be edited, so an earlier one may hold someone's work.
  for (const char* name : {"case.yaml", "data", "outputs"}) {
    if (std::filesystem::exists(folder / name))
      throw InputError(
          fmt::format("{} exists; remove it, or choose another --out", (folder / name).string()));
  }
  if (Lowercase(Path(arguments.model).extension().string()) == ".json" && !IsModel(arguments.model))
    return ImportTuning(arguments, folder);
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
  line.Add("import", "Write a model's layers, or a tuner's T1 file, as a case file to edit",
           "kcheck import model.onnx --set height=224 --set width=224\n"
           "kcheck import deployment.yml --out cases/net\n"
           "kcheck import convolution_T1.json",
           [] { return ImportModel(arguments); })
      .Option("model", "PATH", arguments.model, "An ONNX model, a MACE deployment file, or a T1 file")
      .Option("-o,--out", "DIR", arguments.out, "Where case.yaml and its data go (default: NAME-case)")
      .Option("--set", "NAME=VALUE", arguments.settings, "Give a dynamic size, or pin a knob");
}

}  // namespace kcheck
