#include "harness/running/models/model_case.h"

#include <fmt/format.h>

#include <cmath>
#include <set>

#include "core/npy.h"
#include "core/text.h"
#include "harness/loading/yaml.h"

namespace kcheck {
namespace {

std::string NumberYaml(int64_t number) { return std::to_string(number); }
std::string NumberYaml(double number) {
  if (std::isfinite(number)) return fmt::to_string(number);
  return std::isnan(number) ? ".nan" : number > 0 ? ".inf" : "-.inf";
}

std::string AttributeYaml(const std::string& word) { return QuoteYaml(word); }
template <typename Number>
std::string AttributeYaml(const std::vector<Number>& numbers) {
  std::vector<std::string> items;
  items.reserve(numbers.size());
  for (const Number number : numbers) items.push_back(NumberYaml(number));
  return items.size() == 1 ? items[0] : "[" + Join(items, ", ") + "]";
}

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

  std::string TestYaml(const Test& test) {
    std::string text = fmt::format("  - name: {}\n", QuoteYaml(test.name));
    if (!test.unsupported.empty())
      return text + fmt::format("    unsupported: {}\n", QuoteYaml(test.unsupported));
    const Operation& operation = std::get<BuiltInOperator>(test.subject).operation;
    text += fmt::format("    op: {}\n    inputs:\n", operation.name);
    for (const BufferSpec& buffer : test.buffers) {
      const Tensor tensor = {{buffer.element, Evaluate(buffer.shape, {})}, buffer.fill->data};
      std::string& file = files_[tensor.data];
      if (file.empty()) file = Save("data", fmt::format("{}-{}", files_.size(), test.name), tensor);
      text += fmt::format("      - {{shape: {}, type: {}, fill: {{file: {}}}}}\n",
                          ToString(tensor.type.shape), Name(buffer.element), file);
    }
    std::vector<std::string> entries;
    for (const auto& [key, attribute] : operation.attributes) {
      entries.push_back(key + ": " +
                        std::visit([](const auto& values) { return AttributeYaml(values); }, attribute));
    }
    if (!entries.empty()) text += fmt::format("    attributes: {{{}}}\n", Join(entries, ", "));
    entries.clear();
    for (const auto& [knob, value] : test.schedule) entries.push_back(knob + ": " + ToString(value));
    if (!entries.empty()) text += fmt::format("    schedule: {{{}}}\n", Join(entries, ", "));
    return text;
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
  std::string text =
      "# Each distinct layer, with its weights and the inputs that the reference computed for it.\n"
      "# Take out a `fill` for seeded values, or add `knobs` to sweep schedules.\nformat: 1\ntests:\n";
  int64_t count = 0;
  for (const Test& test : model.tests.tests) {
    if (std::holds_alternative<WholeProgram>(test.subject)) continue;
    text += writer.TestYaml(test);
    ++count;
  }
  for (const auto& [name, tensor] : model.outputs) writer.Save("outputs", name, tensor);
  WriteFile(folder / "case.yaml", text);
  return count;
}

}  // namespace kcheck
