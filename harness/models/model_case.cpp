#include "harness/models/model_case.h"

#include <fmt/format.h>

#include <set>

#include "core/npy.h"
#include "core/text.h"
#include "reports/case_writer.h"

namespace kcheck {
namespace {

class ModelCaseWriter {
 public:
  explicit ModelCaseWriter(Path folder) : folder_(std::move(folder)) {}

  // Returns the path from the case file.
  std::string Save(const std::string& subfolder, const std::string& name, const Tensor& tensor) {
    const std::string stem = subfolder + "/" + SafeFileName(name);
    std::string file = stem + ".npy";
    while (!taken_.insert(Lowercase(file)).second)
      file = fmt::format("{}-{}.npy", stem, taken_.size() + ++clashes_);
    WriteFile(folder_ / file, FormatNpy(tensor));
    return file;
  }

  // With its inputs in files.
  Test Stored(Test test) {
    for (BufferSpec& buffer : test.buffers) {
      const Tensor tensor = {{buffer.element, Evaluate(buffer.shape, {})}, buffer.fill->data};
      std::string& file = files_[tensor.data];
      if (file.empty()) file = Save("data", fmt::format("{}-{}", files_.size(), test.name), tensor);
      buffer.file = file;
    }
    test.folder.clear();
    return test;
  }

 private:
  Path folder_;
  std::map<Blob, std::string> files_;
  std::set<std::string> taken_;
  size_t clashes_ = 0;
};

}  // namespace

int64_t WriteModelCase(const ImportedModel& model, const Path& folder) {
  ModelCaseWriter writer(folder);
  std::vector<CaseEntry> entries;
  for (const Test& test : model.tests.tests) {
    if (HasJob(test)) entries.push_back({writer.Stored(test)});
  }
  for (const auto& [name, tensor] : model.outputs) writer.Save("outputs", name, tensor);
  WriteFile(
      folder / "case.yaml",
      FormatCase(entries,
                 {"Each distinct layer, with its weights and the inputs that the reference computed for it.",
                  "Take out a `fill` for seeded values, or add `knobs` to sweep schedules."}));
  return std::ssize(entries);
}

}  // namespace kcheck
