#include "harness/capture/finding_feed.h"

#include <fcntl.h>
#include <sys/file.h>

#include <algorithm>
#include <cstring>
#include <fstream>
#include <set>
#include <thread>

#include "core/emulator_folder.h"
#include "core/presumed_line.h"
#include "core/process.h"

namespace kcheck::capture {

namespace {

void ShortenHostPath(StackFrame& frame) {
  if (std::string inside = RelativePath(frame.file);
      frame.file.starts_with('/') && !inside.starts_with("../"))
    frame.file = std::move(inside);
}

}  // namespace

void FindingFeed::Trace(Finding& finding) {
  ForEachFrame(finding, [&](StackFrame& frame) {
    const auto source = report_.sources.find(frame.source);
    if (source == report_.sources.end()) {
      if (!frame.file.empty()) frame.file = RelativePath(frame.file);
      return;
    }
    const std::string_view name = frame.file.empty() ? "kernel.cl" : std::string_view(frame.file);
    std::map<int, std::string_view> lines = PresumedLines(source->second, "kernel.cl", name);
    // A header that was given as a string has no #line with its name.
    if (lines.empty()) lines = PresumedLines(source->second, name, name);
    tracer_.Trace(lines, {}, 0, frame);
  });
  ForEachHostFrame(finding, ShortenHostPath);
}

std::vector<Finding> FindingFeed::News() {
  std::error_code absent;
  const size_t size = std::filesystem::file_size(recording_ / kEmulatorReportFile, absent);
  if (absent || size <= bytes_read_) return {};
  std::string lines(size - bytes_read_, '\0');
  std::ifstream(recording_ / kEmulatorReportFile)
      .seekg(static_cast<std::streamoff>(bytes_read_))
      .read(lines.data(), std::ssize(lines));
  lines.resize(lines.rfind('\n') + 1);
  bytes_read_ += lines.size();
  ReadReportLines(lines, report_);

  std::vector<Finding> news;
  for (size_t i = 0; i < report_.findings.size(); ++i) {
    Finding& finding = report_.findings[i];
    Trace(finding);
    const Addition added = AddFinding(finding, found_.findings);
    found_.by_slot.emplace(report_.slots[i], added.index);
    if (added.is_new) news.push_back(std::move(finding));
  }
  report_.findings.clear();
  report_.slots.clear();
  return news;
}

bool FindingFeed::AwaitWriters() const {
  constexpr double kGraceSeconds = 5;
  const Descriptor tally(open((recording_ / kEmulatorTallyFile).c_str(), O_RDONLY | O_CLOEXEC));
  for (const Deadline end = After(kGraceSeconds); Clock::now() < end;) {
    if (flock(tally.get(), LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK) return true;
    std::this_thread::sleep_for(std::chrono::milliseconds(5));
  }
  return false;
}

ProgramFindings FindingFeed::Finish() {
  const auto tally = std::make_unique<EmulatorTally>();
  std::ifstream(recording_ / kEmulatorTallyFile).read(reinterpret_cast<char*>(tally.get()), sizeof *tally);
  for (Finding& finding : found_.findings) {
    finding.count = 0;
    ForEachFrame(finding, [](StackFrame& frame) { frame.source.clear(); });
  }
  for (const auto& [slot, index] : found_.by_slot)
    found_.findings[index].count += 1 + (slot < EmulatorTally::kSlots ? tally->repeats[slot] : 0);
  for (Finding& finding : found_.findings) finding.count = std::max<int64_t>(finding.count, 1);
  const std::set<std::string> lacks(report_.lacks.begin(), report_.lacks.end());
  found_.lacks = {lacks.begin(), lacks.end()};
  found_.refusals = std::move(report_.refusals);
  found_.settled = std::move(report_.settled);
  if (report_.peak) {
    for (MemoryPeak::Place& place : report_.peak->places) std::ranges::for_each(place.stack, ShortenHostPath);
  }
  found_.peak = std::move(report_.peak);
  found_.magnitudes = std::move(report_.magnitudes);
  found_.launches = tally->launches;
  found_.cut_off = tally->begun > tally->launches;
  if (report_.damaged) found_.lost = "the emulator's report is damaged";
  if (tally->write_error != 0) found_.lost = std::strerror(static_cast<int>(tally->write_error));
  return std::move(found_);
}

}  // namespace kcheck::capture
