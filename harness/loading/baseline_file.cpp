// Reads and writes baseline files. docs/ci.md shows the format.
#include "harness/loading/baseline_file.h"

#include <fmt/core.h>

#include "core/text.h"
#include "harness/loading/yaml.h"

namespace kcheck {
namespace {

constexpr int kBaselineFormat = 1;

void ReadKnownFailure(const Yaml& entry, Baseline& baseline) {
  entry.AllowKeys({"device", "case", "test", "knobs", "cause", "flaky", "note"});
  Result result{.case_file = entry.Get("case").Text(),
                .test = entry.Get("test").Text(),
                .device = entry.Get("device").Text()};
  if (const auto knobs = entry.Find("knobs")) {
    for (const Yaml::Entry& knob : knobs->Entries()) {
      const std::string& text = knob.value.Text();
      const Value value = ParseValue(text);
      result.knobs.emplace_back(knob.key,
                                knob.value.IsPlain() || ToString(value) == text ? value : Value(text));
    }
  }
  Baseline::Failure failure;
  if (const auto cause = entry.Find("cause")) failure.cause = cause->Choice<Cause>("cause");
  if (const auto flaky = entry.Find("flaky")) failure.flaky = flaky->Boolean();
  if (const auto note = entry.Find("note")) failure.note = note->Text();
  if (!baseline.failures.emplace(KeyOf(result), failure).second) {
    entry.Fail("this variant is already listed for this device; keep one of the two lines");
  }
}

std::string KnownFailureLine(const VariantKey& key, const Baseline::Failure& failure) {
  std::string line = fmt::format("  - {{device: {}, case: {}, test: {}", QuoteYaml(key.device),
                                 QuoteYaml(key.case_file), QuoteYaml(key.test));
  std::vector<std::string> knobs;
  knobs.reserve(key.knobs.size());
  for (const auto& [name, value] : key.knobs) {
    const auto* text = std::get_if<std::string>(&value);
    knobs.push_back(name + ": " + (text != nullptr ? QuoteYaml(*text) : ToString(value)));
  }
  if (!knobs.empty()) line += ", knobs: {" + Join(knobs, ", ") + "}";
  if (failure.cause) line += fmt::format(", cause: {}", Name(*failure.cause));
  if (failure.flaky) line += ", flaky: true";
  if (!failure.note.empty()) line += ", note: " + QuoteYaml(failure.note);
  return line + "}\n";
}

}  // namespace

Baseline ReadBaseline(const Path& path) {
  const Yaml file = Yaml::Load(path);
  Baseline baseline;
  if (file.IsNull()) return baseline;
  if (const auto format = file.Find("format"); format && format->Integer() != kBaselineFormat) {
    format->Fail(fmt::format("this kcheck reads baselines of format {} only", kBaselineFormat));
  }
  file.AllowKeys({"format", "drivers", "failures"});
  if (const auto drivers = file.Find("drivers")) {
    for (const Yaml::Entry& device : drivers->Entries()) {
      for (std::string& driver : device.value.Texts()) baseline.drivers[device.key].insert(std::move(driver));
    }
  }
  if (const auto failures = file.Find("failures")) {
    for (const Yaml& entry : failures->Items()) ReadKnownFailure(entry, baseline);
  }
  return baseline;
}

std::string FormatBaseline(const Baseline& baseline) {
  std::string text = fmt::format(
      "# kcheck's known failures. An update rewrites this file: it keeps an entry's note:, but no comments.\n"
      "format: {}\ndrivers:\n",
      kBaselineFormat);
  for (const auto& [device, drivers] : baseline.drivers) {
    text += fmt::format("  {}:\n", QuoteYaml(device));
    for (const std::string& driver : drivers) text += fmt::format("    - {}\n", QuoteYaml(driver));
  }
  text += "failures:\n";
  for (const auto& [key, failure] : baseline.failures) text += KnownFailureLine(key, failure);
  return text;
}

}  // namespace kcheck
