#include "harness/running/capture/captured_case.h"

#include <fmt/core.h>

#include <cstring>

#include "core/error.h"
#include "core/text.h"
#include "devices/capture/recording.h"
#include "harness/loading/yaml.h"
#include "harness/running/capture/captured_test.h"

namespace kcheck::capture {
namespace {

// Its hash tells a later capture that nobody has edited the file.
std::string CaptureStamp(std::string_view body) {
  return fmt::format("# Written by kcheck capture ({}).\n", Hash(body).substr(0, 12));
}

std::string AsComment(std::string_view indent, const std::string& text) {
  return fmt::format("{}# {}\n", indent, Printable(ReplaceAll(text, "\n", " ")));
}

class CapturedCaseText {
 public:
  void Add(const CapturedTest& test) {
    // A '-' keeps these apart from every kernel's own name.
    const int count = ++counts_[test.name];
    const std::string name = Printable(count == 1 ? test.name : fmt::format("{}-{}", test.name, count));
    tests += fmt::format("\n  - name: {}\n", QuoteYaml(name));
    for (const std::string& caveat : test.caveats) {
      tests += AsComment("    ", "Note: " + caveat);
      remarks_["weaker check: {}: " + caveat].push_back(name);
    }
    for (const std::string& line : test.lines) tests += fmt::format("    {}\n", line);
    if (test.obstacle.empty()) {
      ++replayable;
      return;
    }
    tests += fmt::format("    unsupported: {}\n", QuoteYaml(test.obstacle));
    remarks_["not replayable: {}: " + test.obstacle].push_back(name);
  }

  std::vector<std::string> Notes() const {
    constexpr size_t kNamed = 3;
    std::vector<std::string> notes;
    for (auto [remark, names] : remarks_) {
      const std::string more =
          names.size() > kNamed ? fmt::format(" and {} more", names.size() - kNamed) : "";
      names.resize(std::min(names.size(), kNamed));
      notes.push_back(std::string(remark).replace(remark.find("{}"), 2, Join(names, ", ") + more));
    }
    return notes;
  }

  std::string tests;
  int64_t replayable = 0;

 private:
  std::map<std::string, int> counts_;
  std::map<std::string, std::vector<std::string>> remarks_;  // The tests of which each holds.
};

}  // namespace

void RequireReplaceable(const Path& out) {
  const Path path = out / "case.yaml";
  std::error_code absent;
  if (!std::filesystem::exists(path, absent)) return;
  const std::string text = ReadTextFile(path);
  if (text.starts_with(CaptureStamp(std::string_view(text).substr(text.find('\n') + 1)))) return;
  throw InputError({path.string(), 0},
                   "this file is not a capture, or has been edited; move it, or choose another --out");
}

CaptureSummary WriteCapturedCase(const Path& recording_folder, const Path& out) {
  RequireReplaceable(out);
  const Recording recording = ReadRecording(recording_folder);
  CaseFolder folder(recording, out);
  folder.PreparePrograms();
  CapturedCaseText text;
  for (const FailedBuild& build : recording.builds) text.Add(TestOfBuild(build, folder));
  std::set<std::string> devices;
  for (const RecordedLaunch& launch : recording.launches) {
    text.Add(TestOfLaunch(launch, folder));
    devices.insert(launch.device);
  }

  CaptureSummary summary{out / "case.yaml",  static_cast<int64_t>(recording.launch_count),
                         text.replayable,    folder.data_bytes(),
                         recording.failures, text.Notes()};
  if (recording.left_out > 0) {
    summary.notes.push_back(
        fmt::format("left out: {} launches, past the limits of {} that differ only in scalars and {} in a "
                    "process; --launches records others",
                    WithCommas(static_cast<int64_t>(recording.left_out)), kMostScalarVariants,
                    WithCommas(kMostRecordedLaunches)));
  }
  if (recording.write_error != 0) summary.write_error = std::strerror(recording.write_error);

  std::string body;
  if (!devices.empty())
    body += AsComment(
        "", "Its references are what " + Join({devices.begin(), devices.end()}, " and ") + " gave.");
  for (const std::string& failure : summary.failures) body += AsComment("", failure);
  if (recording.left_out > 0) body += AsComment("", summary.notes.back());
  body += "format: 1\ntests:" + (text.tests.empty() ? " []\n" : text.tests);
  WriteFile(summary.case_file, CaptureStamp(body) + body);
  return summary;
}

std::string Describe(const CaptureSummary& summary, const std::string& device, const std::string& farm) {
  std::string text =
      fmt::format("kcheck capture: {} launch{}; {} and {} of data in {}\n", WithCommas(summary.launches),
                  summary.launches == 1 ? "" : "es", Counted(summary.tests, "test"),
                  Counted(summary.data_bytes, "byte"), summary.case_file.string());
  for (const auto* lines : {&summary.failures, &summary.notes}) {
    for (const std::string& line : *lines) text += fmt::format("  {}\n", line);
  }
  if (summary.tests > 0) {
    text += fmt::format("  next: kcheck run {}{}{}\n", ShellQuote(summary.case_file.string()),
                        farm.empty() ? "" : " --farm " + ShellQuote(farm),
                        device.empty() ? "" : " --device " + ShellQuote(device));
  } else if (summary.launches == 0 && summary.notes.empty()) {
    text +=
        "  No launch was seen. If the program opens an OpenCL library of another name, give --stand-in "
        "NAME.\n";
  }
  return Printable(text);
}

}  // namespace kcheck::capture
