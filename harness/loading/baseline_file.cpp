// Reads and writes baseline files. docs/ci.md shows the format.
#include "harness/loading/baseline_file.h"

#include <fmt/core.h>
#include <fnmatch.h>

#include <algorithm>

#include "core/text.h"
#include "harness/loading/yaml.h"
#include "harness/loading/yaml_comments.h"

namespace kcheck {
namespace {

// Format 2 adds `gaps` and `times`, and format 3 `findings`. A baseline is written in the oldest that holds
// it, so that more releases read it.
constexpr int kNewestBaselineFormat = 3;

using KnownFinding = Baseline::KnownFinding;
constexpr auto kFindingKeys = std::to_array<std::pair<const char*, std::string KnownFinding::*>>({
    {"device", &KnownFinding::device},
    {"case", &KnownFinding::case_file},
    {"test", &KnownFinding::test},
    {"kernel", &KnownFinding::kernel},
    {"cause", &KnownFinding::cause},
    {"file", &KnownFinding::file},
    {"message", &KnownFinding::message},
    {"seen", &KnownFinding::seen},
    {"note", &KnownFinding::note},
});

constexpr std::string_view kHeading =
    "# kcheck's known failures. --update-baseline keeps your notes and comments.\n";
constexpr std::string_view kHeadingOfFirstRelease =
    "# kcheck's known failures. An update rewrites this file: it keeps an entry's note:, but no comments.\n";

VariantKey ReadVariantKey(const Yaml& entry) {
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
  return KeyOf(result);
}

template <typename Known>
void AddOnce(const Yaml& entry, Known known, std::map<VariantKey, Known>& list) {
  if (!list.emplace(ReadVariantKey(entry), std::move(known)).second)
    entry.Fail("this variant is already listed for this device; keep one of the two lines");
}

void ReadKnownFailure(const Yaml& entry, Baseline& baseline) {
  entry.AllowKeys({"device", "case", "test", "knobs", "cause", "flaky", "note"});
  Baseline::Failure failure;
  if (const auto cause = entry.Find("cause")) failure.cause = cause->Choice<Cause>("cause");
  if (const auto flaky = entry.Find("flaky")) failure.flaky = flaky->Boolean();
  if (const auto note = entry.Find("note")) failure.note = note->Text();
  AddOnce(entry, failure, baseline.failures);
}

KnownFinding ReadKnownFinding(const Yaml& entry) {
  entry.AllowKeys({"device", "case", "test", "kernel", "cause", "file", "message", "code", "seen", "note"});
  KnownFinding known;
  for (const auto& [key, member] : kFindingKeys) {
    const auto value = entry.Find(key);
    if (!value) continue;
    known.*member = value->Text();
    if ((known.*member).empty() && member != &KnownFinding::note)
      value->Fail("this is empty; leave the key out, or write '*'");
  }
  // The word that releases up to 0.2.0 wrote.
  known.message = ReplaceAll(known.message, "unset value", "uninitialized value");
  if (const auto code = entry.Find("code")) known.code = code->Texts();
  for (std::string* path : {&known.file, &known.case_file}) {
    if (path->starts_with("./")) path->erase(0, 2);
    if (path->ends_with('/')) *path += '*';
  }
  if (known.cause.find_first_of("*?[") != std::string::npos) {
    known.cause = Lowercase(known.cause);
    const auto fits = [&](const CauseFacts& facts) {
      return fnmatch(known.cause.c_str(), std::string(facts.name).c_str(), 0) == 0;
    };
    if (std::ranges::none_of(kCauses, fits)) entry.Get("cause").Fail("no cause fits this pattern");
  } else if (!known.cause.empty()) {
    known.cause = Name(entry.Get("cause").Choice<Cause>("cause"));
  }
  if (known.Identity() == KnownFinding().Identity() && known.code.empty())
    entry.Fail("this entry would accept every finding; give a kernel, a file, a cause or a device");
  return known;
}

void ReadGap(const Yaml& entry, Baseline& baseline) {
  entry.AllowKeys({"device", "case", "test", "knobs", "because", "note"});
  Baseline::Gap gap;
  if (const auto because = entry.Find("because")) gap.because = because->Text();
  if (const auto note = entry.Find("note")) gap.note = note->Text();
  AddOnce(entry, gap, baseline.gaps);
}

void ReadKnownTime(const Yaml& entry, Baseline& baseline) {
  entry.AllowKeys({"device", "case", "test", "knobs", "median", "low", "high", "runs"});
  const KernelTime time{entry.Get("median").Real(), entry.Get("low").Real(), entry.Get("high").Real(),
                        entry.Get("runs").Integer()};
  if (!time.valid()) entry.Fail("a time needs seconds with 0 < low <= median <= high, and runs of 1 or more");
  AddOnce(entry, time, baseline.times);
}

// Up to the entry's own keys.
std::string StartOfLine(const VariantKey& key) {
  std::string line = fmt::format("  - {{device: {}, case: {}, test: {}", QuoteYaml(key.device),
                                 QuoteYaml(key.case_file), QuoteYaml(key.test));
  std::vector<std::string> knobs;
  knobs.reserve(key.knobs.size());
  for (const auto& [name, value] : key.knobs) {
    const auto* text = std::get_if<std::string>(&value);
    knobs.push_back(name + ": " + (text != nullptr ? QuoteYaml(*text) : ToString(value)));
  }
  return knobs.empty() ? line : line + ", knobs: {" + Join(knobs, ", ") + "}";
}

std::string KnownFailureLine(const VariantKey& key, const Baseline::Failure& failure) {
  std::string line = StartOfLine(key);
  if (failure.cause) line += fmt::format(", cause: {}", Name(*failure.cause));
  if (failure.flaky) line += ", flaky: true";
  if (!failure.note.empty()) line += ", note: " + QuoteYaml(failure.note);
  return line + "}\n";
}

std::string KnownFindingLines(const KnownFinding& known) {
  std::vector<std::string> lines;
  for (const auto& [key, member] : kFindingKeys) {
    if (!(known.*member).empty()) lines.push_back(fmt::format("{}: {}", key, QuoteYaml(known.*member)));
  }
  if (!known.code.empty()) lines.emplace_back("code:");
  for (const std::string& line : known.code) lines.push_back("  - " + QuoteYaml(line));
  return fmt::format("  - {}\n", Join(lines, "\n    "));
}

// Earlier runs may have started elsewhere: in a folder above this one, or at or above the baseline's.
std::string FolderOfCases(const Baseline& baseline, const Path& file) {
  std::set<Path> cases;
  const auto note = [&](const auto& entries) {
    for (const auto& entry : entries) cases.insert(entry.first.case_file);
  };
  note(baseline.failures);
  note(baseline.gaps);
  note(baseline.times);
  for (const KnownFinding& known : baseline.findings) {
    const std::string& path = known.case_file.empty() ? known.file : known.case_file;
    if (!path.empty() && !known.seen.empty()) cases.insert(path);
  }
  const auto has_a_case = [&](const Path& folder) {
    std::error_code ignored;
    return std::ranges::any_of(cases, [&](const Path& path) {
      return path.is_relative() && std::filesystem::exists(folder / path, ignored);
    });
  };
  const Path here = std::filesystem::current_path();
  if (has_a_case(here)) return {};
  for (Path folder : {(here / file).lexically_normal().parent_path(), here}) {
    for (; folder.has_relative_path(); folder = folder.parent_path()) {
      if (has_a_case(folder)) return folder;
    }
  }
  return {};
}

std::string LandmarkOf(const KnownFinding& known) { return known.Identity() + known.note; }

// Where each key and entry stands, under a name that an update does not change.
Landmarks LandmarksOf(const Yaml& file) {
  Landmarks landmarks;
  for (const Yaml::Entry& section : file.Entries()) {
    landmarks.emplace(section.where.line, section.key);
    if (section.key == "drivers") {
      for (const Yaml::Entry& device : section.value.Entries())
        landmarks.emplace(device.where.line, "drivers " + device.key);
    } else if (section.key == "failures" || section.key == "gaps" || section.key == "times") {
      for (const Yaml& entry : section.value.Items())
        landmarks.emplace(entry.where().line, section.key + StartOfLine(ReadVariantKey(entry)));
    } else if (section.key == "findings") {
      for (const Yaml& entry : section.value.Items()) {
        const std::string name = LandmarkOf(ReadKnownFinding(entry));
        landmarks.emplace(entry.where().line, name);
        for (const Yaml::Entry& key : entry.Entries()) {
          landmarks.emplace(key.where.line, name + key.key);
          if (key.key != "code" || !key.value.IsList()) continue;
          for (const Yaml& line : key.value.Items()) landmarks.emplace(line.where().line, name + line.Text());
        }
      }
    }
  }
  return landmarks;
}

}  // namespace

Baseline ReadBaseline(const Path& path) {
  const Yaml file = Yaml::Load(path);
  Baseline baseline;
  if (file.IsNull()) return baseline;
  if (const auto format = file.Find("format");
      format && (format->Integer() < 1 || format->Integer() > kNewestBaselineFormat)) {
    format->Fail(fmt::format("this kcheck reads baselines of formats 1 to {} only", kNewestBaselineFormat));
  }
  file.AllowKeys({"format", "drivers", "failures", "findings", "gaps", "times"});
  if (const auto drivers = file.Find("drivers")) {
    for (const Yaml::Entry& device : drivers->Entries()) {
      for (std::string& driver : device.value.Texts()) baseline.drivers[device.key].insert(std::move(driver));
    }
  }
  if (const auto failures = file.Find("failures")) {
    for (const Yaml& entry : failures->Items()) ReadKnownFailure(entry, baseline);
  }
  if (const auto findings = file.Find("findings")) {
    for (const Yaml& entry : findings->Items()) baseline.findings.push_back(ReadKnownFinding(entry));
  }
  if (const auto gaps = file.Find("gaps")) {
    for (const Yaml& entry : gaps->Items()) ReadGap(entry, baseline);
  }
  if (const auto times = file.Find("times")) {
    for (const Yaml& entry : times->Items()) ReadKnownTime(entry, baseline);
  }
  baseline.folder = FolderOfCases(baseline, path);
  return baseline;
}

std::string FormatBaseline(const Baseline& baseline) {
  const int format = !baseline.findings.empty() ? 3 : baseline.gaps.empty() && baseline.times.empty() ? 1 : 2;
  std::string text = fmt::format("format: {}\ndrivers:\n", format);
  for (const auto& [device, drivers] : baseline.drivers) {
    text += fmt::format("  {}:\n", QuoteYaml(device));
    for (const std::string& driver : drivers) text += fmt::format("    - {}\n", QuoteYaml(driver));
  }
  text += "failures:\n";
  for (const auto& [key, failure] : baseline.failures) text += KnownFailureLine(key, failure);
  if (!baseline.findings.empty()) text += "findings:\n";
  for (const KnownFinding& known : baseline.findings) text += KnownFindingLines(known);
  if (!baseline.gaps.empty()) text += "gaps:\n";
  for (const auto& [key, gap] : baseline.gaps) {
    text += fmt::format("{}{}{}}}\n", StartOfLine(key),
                        gap.because.empty() ? "" : ", because: " + QuoteYaml(gap.because),
                        gap.note.empty() ? "" : ", note: " + QuoteYaml(gap.note));
  }
  if (!baseline.times.empty()) text += "times:\n";
  for (const auto& [key, time] : baseline.times) {
    text += fmt::format("{}, median: {:.5g}, low: {:.5g}, high: {:.5g}, runs: {}}}\n", StartOfLine(key),
                        time.median, time.low, time.high, time.runs);
  }
  return text;
}

void WriteBaseline(const Path& path, const Baseline& baseline) {
  // Through a link, so that the file it leads to is the one that changes.
  const Path file = std::filesystem::weakly_canonical(path);
  std::string before = std::filesystem::exists(file) ? ReadTextFile(file) : "";
  before = before.empty() ? std::string(kHeading) : ReplaceAll(before, kHeadingOfFirstRelease, kHeading);
  std::map<std::string, std::string> moved;
  for (const KnownFinding& known : baseline.findings) {
    if (known.was) moved.emplace("failures" + StartOfLine(*known.was), LandmarkOf(known));
  }
  const auto landmarks_of = [&](const Yaml& document) {
    Landmarks landmarks = LandmarksOf(document);
    for (auto& [line, name] : landmarks) {
      if (moved.contains(name)) name = moved[name];
    }
    return landmarks;
  };
  WriteFile(file, WithCommentsOf(before, FormatBaseline(baseline), landmarks_of));
}

}  // namespace kcheck
