#include "harness/capture/captured_case.h"

#include <fmt/core.h>

#include <cstring>
#include <set>

#include "core/error.h"
#include "core/kept_files.h"
#include "core/text.h"
#include "devices/recording/gaps.h"
#include "harness/capture/captured_test.h"
#include "reports/case_writer.h"

namespace kcheck::capture {
namespace {

// The first line.
constexpr std::string_view kCaptureStamp = "# Written by kcheck capture ({}).\n";

class CapturedTests {
 public:
  void Add(CapturedTest captured) {
    Test& test = captured.entry.test;
    // A '-' keeps these apart from every kernel's own name.
    const int count = ++counts_[test.name];
    test.name = Printable(count == 1 ? test.name : fmt::format("{}-{}", test.name, count));
    for (const std::string& caveat : captured.caveats) {
      captured.entry.comments.push_back("Note: " + caveat);
      remarks_["weaker check: {}: " + caveat].push_back(test.name);
    }
    if (captured.empty_launch) {
      remarks_
          ["size zero: {}: it does nothing, so is only built; a driver before OpenCL 2.1 refuses such a "
           "launch"]
              .push_back(test.name);
    }
    if (test.unsupported.empty()) {
      ++replayable;
    } else {
      remarks_["not replayable: {}: " + test.unsupported].push_back(test.name);
    }
    entries.push_back(std::move(captured.entry));
  }

  std::vector<std::string> Notes() const {
    std::vector<std::string> notes;
    notes.reserve(remarks_.size());
    for (const auto& [remark, names] : remarks_)
      notes.push_back(std::string(remark).replace(remark.find("{}"), 2, SomeOf(names)));
    return notes;
  }

  std::vector<CaseEntry> entries;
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
  if (text.starts_with(Stamp(std::string_view(text).substr(text.find('\n') + 1), kCaptureStamp))) return;
  throw InputError({path.string(), 0},
                   "this file is not a capture, or has been edited; move it, or choose another --out");
}

namespace {

struct CapturedCase {
  std::vector<CaseEntry> entries;
  std::vector<std::string> comments;
  CaptureSummary summary;
};

// Writes the sources and the data into `out`, and gives the tests that use them.
CapturedCase ConvertRecording(const Recording& recording, const std::vector<Finding>& findings,
                              const Path& out) {
  CaseFolder folder(recording, out);
  folder.PreparePrograms();
  CapturedTests tests;
  for (const FailedBuild& build : recording.builds) tests.Add(TestOfBuild(build, folder));
  std::set<std::string> devices, read_uninitialized;
  for (const Finding& finding : findings) {
    if (finding.cause == Cause::kUninitializedRead) read_uninitialized.insert(finding.kernel);
  }
  for (const RecordedLaunch& launch : recording.launches) {
    CapturedTest test = TestOfLaunch(launch, folder);
    if (read_uninitialized.contains(launch.kernel))
      test.caveats.emplace_back(
          "it used an uninitialized value. A replay fills every input, and so may pass");
    tests.Add(std::move(test));
    devices.insert(launch.device);
  }

  CaptureSummary summary{out / "case.yaml",
                         recording.launch_count + recording.build_count > 0 || !tests.entries.empty(),
                         static_cast<int64_t>(recording.launch_count),
                         tests.replayable,
                         folder.data_bytes(),
                         recording.failures,
                         tests.Notes()};
  const std::vector<std::string> missed = DescribeMissed(recording);
  for (const auto& lines : {missed, DescribeHazards(recording)})
    summary.notes.insert(summary.notes.end(), lines.begin(), lines.end());
  if (recording.write_error != 0) summary.write_error = std::strerror(recording.write_error);

  std::vector<std::string> comments;
  if (!devices.empty())
    comments.push_back("Its references are what " + Join({devices.begin(), devices.end()}, " and ") +
                       " gave.");
  comments.insert(comments.end(), summary.failures.begin(), summary.failures.end());
  comments.insert(comments.end(), missed.begin(), missed.end());
  return {std::move(tests.entries), std::move(comments), std::move(summary)};
}

}  // namespace

CaptureSummary WriteCapturedCase(const Path& recording, const std::vector<Finding>& findings,
                                 const Path& out) {
  RequireReplaceable(out);
  const CapturedCase captured = ConvertRecording(ReadRecording(recording), findings, out);
  const std::string body = FormatCase(captured.entries, captured.comments);
  if (captured.summary.saw_opencl) WriteFile(captured.summary.case_file, Stamp(body, kCaptureStamp) + body);
  return captured.summary;
}

std::string Describe(const CaptureSummary& summary, const std::string& device, const std::string& farm) {
  std::string remarks;
  for (const auto* lines : {&summary.failures, &summary.notes}) {
    for (const std::string& line : *lines) remarks += fmt::format("  {}\n", line);
  }
  if (!summary.saw_opencl) {
    return "kcheck capture: no OpenCL build or launch was seen, so no case was written.\n" +
           (remarks.empty()
                ? "  If the program opens an OpenCL library of another name, give --stand-in NAME.\n"
                : Printable(remarks));
  }
  std::string text =
      fmt::format("kcheck capture: {} launch{}; {} and {} of data in {}\n", WithCommas(summary.launches),
                  summary.launches == 1 ? "" : "es", Counted(summary.tests, "test"),
                  Counted(summary.data_bytes, "byte"), summary.case_file.string());
  text += remarks;
  if (summary.tests > 0) {
    text += fmt::format("  next: kcheck run {}{}{}\n", ShellQuote(summary.case_file.string()),
                        farm.empty() ? "" : " --farm " + ShellQuote(farm),
                        device.empty() ? "" : " --device " + ShellQuote(device));
  } else if (summary.launches == 0 && summary.notes.empty()) {
    text += "  It built programs, but no launch was seen.\n";
  }
  return Printable(text);
}

}  // namespace kcheck::capture
