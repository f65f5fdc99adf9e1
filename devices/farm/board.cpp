#include "devices/farm/board.h"

#include <fmt/core.h>

#include <algorithm>
#include <functional>
#include <thread>

#include "core/error.h"
#include "core/text.h"
#include "core/version.h"
#include "devices/farm/companions.h"
#include "devices/farm/shell.h"

namespace kcheck {

struct Board::Sickness : ToolError {
  enum class Kind {
    kUnreachable,
    kSetUp,  // No reset would mend it.
    kDisk,
    kDevice,
  };

  Sickness(Kind kind, const std::string& why) : ToolError(why), kind(kind) {}
  explicit Sickness(const ShellAnswer& answer)
      : Sickness(KindOf(answer), (answer.status ? "" : "cannot be reached: ") + LastWords(answer.errors)) {}

  static Kind KindOf(const ShellAnswer& answer) {
    if (answer.status) return answer.status == kBadDiskStatus ? Kind::kDisk : Kind::kSetUp;
    const bool refused = Contains(answer.errors, "Host key verification failed") ||
                         Contains(answer.errors, "Permission denied") ||
                         Contains(answer.errors, "device unauthorized") ||
                         Contains(answer.errors, "more than one device");
    return refused ? Kind::kSetUp : Kind::kUnreachable;
  }

  Kind kind;
};

namespace {

// Programs that are timed more than once, and so kept built. A board has little memory.
constexpr size_t kMostHeldOnBoard = 16;

constexpr double kResetCommandSeconds = 300;
// One refused connection is not worth a reset, nor a night without the board.
constexpr double kFirstContactSeconds = 1;
constexpr int64_t kLargestCompanionBytes = int64_t{256} << 20;
// What is left of a 32-bit address space beside the system and a driver.
constexpr int64_t kMemoryOf32BitWorker = int64_t{2} << 30;

Job HealthJob(double seconds) {
  constexpr int64_t kCount = 64;
  std::string right;
  for (int64_t i = 0; i < kCount; ++i) right += ScalarArgument("", ElementType::kInt, 3.0 * i + 1).bytes;
  const Blob expected = MakeBlob(std::move(right));
  return {.source = std::string(EmbeddedText(FarmScripts(), "health.cl")),
          .buffers = {{.name = "y", .role = Role::kOut, .type = {ElementType::kInt, {kCount}}}},
          .launches = {{.global = {kCount}, .args = {BufferArgument(0)}}},
          .rounds = {{.fills = {{}}, .accepted = {{expected, expected}}}},
          .timeout = seconds};
}

std::string HowItFailed(const Outcome& outcome) {
  using End = Outcome::End;
  if (outcome.end == End::kCompleted) return "wrong numbers";
  if (outcome.end == End::kRefused) return outcome.call + " gave " + ErrorName(outcome.code);
  if (outcome.end == End::kLost) return "no answer";
  return "the driver " + Describe(outcome.exit());
}

}  // namespace

bool AreAlike(const Profile& a, const Profile& b) {
  return a.name == b.name && a.platform == b.platform && a.version == b.version &&
         a.driver_version == b.driver_version && a.address_bits == b.address_bits;
}

void Board::Describe() {
  const ShellAnswer answer = AskBoard(settings_, "describe");
  const std::vector<std::string_view> lines = SplitLines(answer.output);
  if (answer.status != 0 || lines.size() < 4) throw Sickness(answer);
  arch_ = settings_.arch.empty() ? SafeFileName(lines[0]) : settings_.arch;
  boot_ = lines[1];
  const int64_t kibibytes = std::strtoll(std::string(lines[2]).c_str(), nullptr, 10);
  memory_ = kibibytes > 0 ? std::min(kibibytes, INT64_MAX >> 10) << 10 : INT64_MAX;
  folder_ = lines[3];
  // The fifth byte of an ELF file is its class.
  is_32_bit_ = ReadFile(CompanionFor(arch_, "kcheck-worker"), kLargestCompanionBytes).find('\1', 4) == 4;
  if (is_32_bit_) memory_ = std::min(memory_, kMemoryOf32BitWorker);
}

std::string Board::Install(const std::vector<std::string>& names) const {
  std::map<std::string, std::string> files;
  std::string hashes;
  for (const std::string& name : names)
    hashes += Hash(files[name] = ReadFile(CompanionFor(arch_, name), kLargestCompanionBytes));
  const std::string folder = fmt::format("{}/{}-{}/", folder_, Version(), Hash(hashes).substr(0, 16));
  for (const auto& [name, bytes] : files) {
    const std::string file = QuoteWords({folder + name, std::to_string(bytes.size())});
    ShellAnswer answer = AskBoard(settings_, "has_file" + file);
    if (answer.status == 1) answer = AskBoard(settings_, "take_file" + file, 0, bytes);
    if (answer.status != 0) throw Sickness(answer);
  }
  return folder + names[0];
}

std::string Board::Invocation(const std::string& path) const {
  return QuoteWords(settings_.wrapper) + " " + ShellQuote(path);
}

const std::vector<Profile>& Board::DevicesOf(WorkerLink& worker) const {
  try {
    return worker.Devices();
  } catch (const ToolError&) {
    // A worker for another machine, or on a noexec mount, is no reason to cut the power.
    const ShellAnswer answer = AskBoard(settings_, "check_start" + Invocation(worker_path_));
    if (answer.status != 0) throw Sickness(answer);
    throw;
  }
}

void Board::ChooseDevice(const std::vector<Profile>& devices) {
  if (profile_) {
    const auto same = std::find_if(devices.begin(), devices.end(), std::bind_front(AreAlike, *profile_));
    if (same == devices.end())
      throw Sickness(Sickness::Kind::kDevice, Printable(profile_->name) + " is gone, or has another driver");
    device_index_ = static_cast<int>(same - devices.begin());
    return;
  }
  if (devices.empty()) {
    const ShellAnswer tried =
        AskBoard(settings_, Invocation(worker_path_) + QuoteWords({"--load-failures", settings_.library}));
    const std::string reason = ReplaceAll(Trim(tried.output), "\n", "; ");
    throw Sickness(Sickness::Kind::kDevice,
                   "it has no OpenCL device; " +
                       (reason.empty() ? "`library:` names a driver in an odd place" : Printable(reason)));
  }
  const std::string wanted = Lowercase(settings_.device);
  const auto fits = [&](const Profile& device) {
    if (wanted.empty()) return devices.size() == 1 || device.is_gpu();
    if (wanted == "gpu" || wanted == "cpu") return wanted == "gpu" ? device.is_gpu() : device.is_cpu();
    return Contains(Lowercase(device.name + " " + device.platform), wanted);
  };
  if (std::count_if(devices.begin(), devices.end(), fits) != 1) {
    std::vector<std::string> names(devices.size());
    std::transform(devices.begin(), devices.end(), names.begin(),
                   [](const Profile& device) { return Printable(device.name + " " + device.platform); });
    throw Sickness(Sickness::Kind::kSetUp, "`device:` must match exactly one of: " + Join(names, "; "));
  }
  device_index_ = static_cast<int>(std::find_if(devices.begin(), devices.end(), fits) - devices.begin());
  profile_ = devices[device_index_];
}

std::unique_ptr<WorkerLink> Board::Connect(bool checks_disks) const {
  const std::string script = fmt::format("{}exec{} {}", checks_disks ? "find_folder\ncheck_disks\n" : "",
                                         Invocation(worker_path_), ShellQuote(settings_.library));
  return std::make_unique<WorkerLink>(ShellCommand(settings_), ShellOpening(settings_, script),
                                      settings_.silence);
}

std::unique_ptr<WorkerLink> Board::StartWorker(bool checks_disks) const {
  std::unique_ptr<WorkerLink> worker = Connect(checks_disks);
  const std::vector<Profile>& devices = worker->Devices();
  if (device_index_ >= std::ssize(devices) || !AreAlike(devices[device_index_], profile()))
    throw ToolError(profile().name + " is no longer there");
  return worker;
}

WorkerReply Board::Run(WorkerLink& worker, const Job& job, const RunOptions& options) const {
  return worker.Run(
      job, {.device = device_index_, .options = options, .most_held = options.timed ? kMostHeldOnBoard : 0});
}

void Board::RunHealthKernel(WorkerLink& worker) const {
  const Outcome outcome = Run(worker, HealthJob(settings_.silence), {}).outcome;
  if (outcome.clean()) return;
  const std::string words = LastWords(outcome.build_log + "\n" + outcome.log);
  throw Sickness(Sickness::Kind::kDevice, fmt::format("failed its health check: {}{}{}", HowItFailed(outcome),
                                                      words.empty() ? "" : ": ", words));
}

std::unique_ptr<WorkerLink> Board::StartHealthyWorker() const {
  try {
    std::unique_ptr<WorkerLink> worker = StartWorker(true);
    RunHealthKernel(*worker);
    return worker;
  } catch (const ToolError&) {
    return nullptr;
  }
}

std::optional<Board::Sickness> Board::Check() {
  checked_worker_.reset();
  Sickness::Kind kind = Sickness::Kind::kSetUp;
  try {
    Describe();
    worker_path_ = Install({"kcheck-worker"});
    kind = Sickness::Kind::kDevice;
    std::unique_ptr<WorkerLink> worker = Connect(false);
    ChooseDevice(DevicesOf(*worker));
    RunHealthKernel(*worker);
    checked_worker_ = std::move(worker);
    return std::nullopt;
  } catch (const Sickness& sickness) {
    return sickness;
  } catch (const ToolError& error) {
    return Sickness(kind, LastWords(error.what()));
  }
}

std::optional<Board::Sickness> Board::CheckUntil(Deadline deadline, bool booting) {
  while (true) {
    std::optional<Sickness> sickness = Check();
    const bool may_pass = sickness && (sickness->kind == Sickness::Kind::kUnreachable ||
                                       (booting && sickness->kind == Sickness::Kind::kDevice));
    if (!may_pass || Clock::now() > deadline) return sickness;
    std::this_thread::sleep_for(std::chrono::seconds(1));
  }
}

void Board::Reset(Examination& examination) {
  std::string failure;
  try {
    const Finished finished = RunToEnd(
        settings_.reset.empty() ? place_->PowerCycle() : Command{settings_.reset, settings_.host_folder},
        kResetCommandSeconds);
    if (!finished.exit.ok()) failure = kcheck::Describe(finished.exit) + ": " + LastWords(finished.errors);
  } catch (const ToolError& error) {
    failure = error.what();
  }
  // `ssh board reboot` fails when it works, so the board itself has the last word.
  examination.story += failure.empty() ? "; reset" : fmt::format("; the reset command failed ({})", failure);
  const std::optional<Sickness> left = CheckUntil(After(settings_.boot_timeout), true);
  examination.usable = !left;
  examination.story += left ? fmt::format("; after that: {}", left->what()) : "; healthy again";
}

Examination Board::Enlist(bool may_reset) {
  try {
    if (settings_.labgrid) place_.emplace(*settings_.labgrid);
  } catch (const ToolError& error) {
    return {.was_sick = true, .usable = false, .story = error.what()};
  }
  Examination examination;
  if (const std::optional<Sickness> sickness = CheckUntil(After(kFirstContactSeconds), false)) {
    examination = {.was_sick = true, .usable = false, .story = sickness->what()};
    if (may_reset && can_reset() && sickness->kind != Sickness::Kind::kSetUp) Reset(examination);
  }
  // What the log holds now is not this run's doing.
  if (examination.usable) kernel_log_.TakeNew();
  return examination;
}

Examination Board::Examine() {
  const std::string boot = boot_;
  // The log first: a health check can be the last straw. A link gets time to return before the power is cut.
  const Deadline patience = After(can_reset() ? settings_.silence : settings_.boot_timeout);
  Examination examination{.kernel_log = kernel_log_.TakeNew()};
  if (const std::optional<Sickness> sickness = CheckUntil(patience, false)) {
    examination.was_sick = true;
    examination.usable = false;
    examination.went_down =
        sickness->kind == Sickness::Kind::kUnreachable || sickness->kind == Sickness::Kind::kDevice;
    examination.unreachable = sickness->kind == Sickness::Kind::kUnreachable;
    examination.story = sickness->what();
    if (can_reset() && sickness->kind != Sickness::Kind::kSetUp) Reset(examination);
  } else if (boot_ != boot) {
    examination = {.was_sick = true, .went_down = true, .story = "restarted by itself; healthy again"};
  }
  if (examination.usable && examination.went_down) {
    // The lines of a new boot say nothing of the hang.
    std::vector<std::string> lines = kernel_log_.TakeNew();
    if (boot_ != boot) lines = kernel_log_.TakeNew(true);
    examination.kernel_log.insert(examination.kernel_log.end(), lines.begin(), lines.end());
  }
  return examination;
}

void Board::ReleasePlace() {
  if (place_) place_->Release();
}

}  // namespace kcheck
