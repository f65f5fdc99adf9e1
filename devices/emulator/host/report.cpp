#include "devices/emulator/host/report.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>
#include <sys/mman.h>

#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <set>

#include "core/descriptor.h"
#include "core/emulator_folder.h"
#include "core/error.h"
#include "core/portable/emulator_link.h"
#include "core/text.h"
#include "devices/emulator/host/lasting.h"

namespace kcheck::emulator {
namespace {

struct Told {
  std::mutex mutex;
  std::vector<Finding> findings;
  std::vector<uint64_t> slots;  // By finding.
  std::set<std::string> sources, lacks;
  Magnitudes magnitudes;
  uint32_t finding_count = 0, risk_count = 0;
};

// The process that has had something to tell. A child of a fork has not, yet.
std::atomic<pid_t> teller = 0;

std::string Variable(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

// Null for the bare driver.
EmulatorTally* Tally() {
  static EmulatorTally* const kTally = []() -> EmulatorTally* {
    if (FolderOfKcheck().empty()) return nullptr;
    const Descriptor file(open((FolderOfKcheck() + kEmulatorTallyFile).c_str(), O_RDWR | O_CLOEXEC));
    flock(file.get(), LOCK_SH);  // The mapping keeps it until the process ends.
    void* memory = mmap(nullptr, sizeof(EmulatorTally), PROT_READ | PROT_WRITE, MAP_SHARED, file.get(), 0);
    return memory != MAP_FAILED ? static_cast<EmulatorTally*>(memory) : nullptr;
  }();
  return kTally;
}

std::string ReportPath() {
  return FolderOfKcheck().empty() ? Variable(KC_EMULATOR_REPORT) : FolderOfKcheck() + kEmulatorReportFile;
}

void Tell(const std::string& lines, const std::string& text) {
  // One appending write, since a program's processes share the file.
  const Descriptor file(open(ReportPath().c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666));
  if (file.is_open() && file.WriteAll(lines)) return;
  if (Tally() != nullptr) std::atomic_ref(Tally()->write_error) = errno;
  std::fputs(("kcheck: " + Printable(text) + "\n").c_str(), stderr);
}

void TellSources(const std::map<std::string, std::string_view>& sources) {
  const std::lock_guard lock(Lasting<Told>().mutex);
  for (const auto& [hash, text] : sources) {
    if (Tally() != nullptr && Lasting<Told>().sources.insert(hash).second)
      Tell(SourceLine(hash, std::string(text)), "a source could not be written down");
  }
}

std::vector<uint64_t> TellFindings(const std::vector<Finding>& findings, const LaunchOrigin& origin) {
  Told& told = Lasting<Told>();
  EmulatorTally* const tally = Tally();
  const std::lock_guard lock(told.mutex);
  std::vector<uint64_t> new_slots;
  std::vector<Finding> news;
  std::string lines;
  std::set<size_t> counted;
  for (Finding finding : findings) {
    if (finding.fails()) teller = getpid();
    ++(finding.fails() ? told.finding_count : told.risk_count);
    finding.launch = origin.number;
    const Addition added = AddFinding(finding, told.findings);
    Finding& kept = told.findings[added.index];
    if (added.is_new) {
      if (origin.call != nullptr) kept.host = origin.call->Describe();
      told.slots.push_back(tally != nullptr ? ++std::atomic_ref(tally->last_slot) : 0);
      if (tally != nullptr) new_slots.push_back(told.slots.back());
    }
    const uint64_t slot = told.slots[added.index];
    if (counted.insert(added.index).second && !added.is_new) {
      ++kept.count;
      if (tally != nullptr && slot < EmulatorTally::kSlots) ++std::atomic_ref(tally->repeats[slot]);
    }
    if (added.has_new_sites) lines += ReportLine(news.emplace_back(kept), slot);
  }
  if (!lines.empty()) Tell(lines, Join(DescribeFindings(news), "\n"));
  return new_slots;
}

}  // namespace

const std::string& FolderOfKcheck() {
  static const std::string kFolder =
      Variable(kEmulatorFolderVariable).empty() ? "" : Variable(kEmulatorFolderVariable) + "/";
  return kFolder;
}

void RequireWayToReport() {
  if (!FolderOfKcheck().empty() && Tally() == nullptr)
    throw InputError("cannot write to " + FolderOfKcheck());
}

bool ChecksHost() {
  // The worker asks for the report instead.
  static const bool kIsRead = ReportPath() != "/dev/null";
  return kIsRead;
}

LaunchOrigin NextLaunch() {
  static std::atomic<int64_t> launches = 0;
  return {++launches, ApiCall::Site()};
}

void BeginLaunch() {
  if (Tally() != nullptr) ++std::atomic_ref(Tally()->begun);
}

std::vector<uint64_t> ReportLaunch(const LaunchResult& result, const LaunchOrigin& origin) {
  TellSources(result.sources);
  for (const std::shared_ptr<UninitializedStore>& store : result.uninitialized_stores)
    store->report = [origin](const Finding& finding) { TellFindings({finding}, origin); };
  for (const std::shared_ptr<UninitializedStore>& store : result.seen_at_once) store->Report();
  std::vector<uint64_t> new_slots = TellFindings(result.findings, origin);
  if (Tally() != nullptr) ++std::atomic_ref(Tally()->launches);
  return new_slots;
}

void NoteMagnitude(const Magnitudes::Point& launch) {
  if (launch.largest == 0 || Tally() == nullptr) return;
  const std::lock_guard lock(Lasting<Told>().mutex);
  Lasting<Told>().magnitudes.Add(launch);
}

void ReportMagnitudes() {
  const std::lock_guard lock(Lasting<Told>().mutex);
  if (!Lasting<Told>().magnitudes.points.empty()) TellKcheck(MagnitudesLine(Lasting<Told>().magnitudes));
}

void ReportHostFault(const HostFault& fault) {
  if (fault.calls[0].site == nullptr) return;
  Finding finding{.cause = fault.cause,
                  .kernel = fault.kernel,
                  .summary = fault.summary,
                  .status = fault.status,
                  .details = fault.details};
  for (const auto& [site, what] : fault.calls) {
    if (site != nullptr) finding.calls.push_back({what, site->Describe().stack});
  }
  TellFindings({finding}, {fault.launch, fault.calls[0].site});
}

void ReportMisusedCall(std::string summary, Status status) {
  ReportHostFault(
      {.summary = std::move(summary), .calls = {{ApiCall::Site(), "the call is here"}}, .status = status});
}

void ReportLack(const std::string& feature) {
  const std::lock_guard lock(Lasting<Told>().mutex);
  teller = getpid();
  if (Lasting<Told>().lacks.insert(feature).second) Tell(LackLine(feature), "the emulator lacks " + feature);
}

void TellKcheck(const std::string& line) {
  if (Tally() != nullptr) Tell(line, "the report could not be written");
}

void ExitIfAsked() {
  if (teller != getpid() || !FolderOfKcheck().empty()) return;
  const std::string wanted(Trim(Variable(KC_EMULATOR_EXIT_CODE)));
  if (wanted.empty() || wanted == "0") return;
  // Whatever else it says, it asks for a failure.
  const int code = std::atoi(wanted.c_str());
  std::fflush(nullptr);
  _exit(code > 0 && code < 256 ? code : 1);
}

std::string ReportSoFar() {
  const std::lock_guard lock(Lasting<Told>().mutex);
  std::string lines;
  for (const Finding& finding : Lasting<Told>().findings) lines += ReportLine(finding);
  for (const std::string& lack : Lasting<Told>().lacks) lines += LackLine(lack);
  return lines;
}

uint32_t FindingCount(Status status) {
  const std::lock_guard lock(Lasting<Told>().mutex);
  return status == Status::kFail ? Lasting<Told>().finding_count : Lasting<Told>().risk_count;
}

uint32_t LackCount() {
  const std::lock_guard lock(Lasting<Told>().mutex);
  return Lasting<Told>().lacks.size();
}

}  // namespace kcheck::emulator
