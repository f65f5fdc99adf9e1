#include "core/process.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <poll.h>
#include <spawn.h>
#include <sys/wait.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <csignal>
#include <cstring>
#include <thread>

#include "core/error.h"
#include "core/text.h"

namespace kcheck {
namespace {

constexpr size_t kKeptErrorBytes = 256 << 10;
constexpr size_t kKeptOutputBytes = size_t{128} << 20;
constexpr int kPollMilliseconds = 100;

std::atomic<bool> interrupted = false;
std::atomic<int> signal_to_pass_on = 0;

Descriptor NonBlocking(Descriptor end) {
  fcntl(end.get(), F_SETFL, O_NONBLOCK);
  return end;
}

std::vector<std::string> EnvironmentWith(const std::map<std::string, std::string>& added) {
  std::vector<std::string> entries;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    if (!added.contains(std::string(*entry, std::strcspn(*entry, "=")))) entries.emplace_back(*entry);
  }
  for (const auto& [name, value] : added) entries.push_back(fmt::format("{}={}", name, value));
  return entries;
}

std::vector<char*> NullTerminated(std::vector<std::string>& texts) {
  std::vector<char*> pointers(texts.size() + 1);
  std::transform(texts.begin(), texts.end(), pointers.begin(), [](std::string& text) { return text.data(); });
  return pointers;
}

// `streams` become its standard input, output and errors; for a negative one it keeps ours.
int Spawn(const Command& command, const std::array<int, 3>& streams, bool own_group) {
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  for (int stream = 0; stream < 3; ++stream) {
    if (streams[stream] >= 0) posix_spawn_file_actions_adddup2(&actions, streams[stream], stream);
  }
  if (!command.folder.empty()) posix_spawn_file_actions_addchdir_np(&actions, command.folder.c_str());
  sigset_t restored;
  sigemptyset(&restored);
  sigaddset(&restored, SIGPIPE);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setsigdefault(&attributes, &restored);
  posix_spawnattr_setflags(&attributes, (own_group ? POSIX_SPAWN_SETPGROUP : 0) | POSIX_SPAWN_SETSIGDEF);

  std::vector<std::string> argv = command.argv, environment = EnvironmentWith(command.environment);
  pid_t pid = -1;
  const int error = posix_spawnp(&pid, argv.at(0).c_str(), &actions, &attributes, NullTerminated(argv).data(),
                                 NullTerminated(environment).data());
  posix_spawn_file_actions_destroy(&actions);
  posix_spawnattr_destroy(&attributes);
  if (error != 0) throw ToolError(fmt::format("cannot start {}: {}", argv[0], std::strerror(error)));
  return pid;
}

Exit ExitOfStatus(int status) {
  return {.code = WIFEXITED(status) ? WEXITSTATUS(status) : 0,
          .signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0};
}

// True where something was read.
bool ReadAvailable(Descriptor& from, std::string& into) {
  if (!from.is_open()) return false;
  std::array<char, 1 << 16> chunk;
  const ssize_t got = read(from.get(), chunk.data(), chunk.size());
  if (got == 0 || (got < 0 && errno != EAGAIN && errno != EINTR)) from.Close();
  if (got > 0) into.append(chunk.data(), got);
  return got > 0;
}

void KeepEnds(std::string& text, size_t kept) {
  if (text.size() > kept + kept / 4) text.replace(kept / 2, text.size() - kept, "\n[...]\n");
}

}  // namespace

Pipe MakePipe() {
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) throw ToolError(fmt::format("no pipe: {}", std::strerror(errno)));
  return {Descriptor(ends[0]), Descriptor(ends[1])};
}

Deadline After(double seconds) {
  const std::chrono::duration<double> wait(std::min(seconds, 1e8));
  return Clock::now() + std::chrono::duration_cast<Clock::duration>(wait);
}

double SecondsSince(Clock::time_point start) {
  return std::chrono::duration<double>(Clock::now() - start).count();
}

void CatchInterrupts() {
  struct sigaction catching {};
  catching.sa_flags = SA_SIGINFO | SA_RESTART;
  catching.sa_sigaction = [](int number, siginfo_t* sent, void* /*context*/) {
    interrupted = true;
    // What the terminal sends has reached a program in the foreground already.
    if (sent->si_code != SI_KERNEL) signal_to_pass_on = number;
  };
  for (const int number : {SIGINT, SIGQUIT, SIGTERM, SIGHUP}) {
    struct sigaction before {};
    sigaction(number, &catching, &before);
    // nohup ignores SIGHUP on purpose.
    if (before.sa_handler == SIG_IGN && number == SIGHUP) sigaction(number, &before, nullptr);
  }
}

void ThrowIfInterrupted() {
  if (interrupted) throw Interrupted();
}

std::string Describe(const Exit& exit) {
  if (exit.timed_out) return "did not finish in time";
  if (exit.signal == 0) return fmt::format("exited with status {}", exit.code);
  const char* name = sigabbrev_np(exit.signal);
  return name != nullptr ? fmt::format("died of SIG{}", name) : fmt::format("died of signal {}", exit.signal);
}

Child::Child(const Command& command) {
  ThrowIfInterrupted();
  // A child that dies while we write to it must not take us along.
  std::signal(SIGPIPE, SIG_IGN);
  Pipe input = MakePipe(), output = MakePipe(), errors = MakePipe();
  pid_ = Spawn(command,
               {input.read_end.get(), (command.output_is_log ? errors : output).write_end.get(),
                errors.write_end.get()},
               true);
  input_ = NonBlocking(std::move(input.write_end));
  output_ = NonBlocking(std::move(output.read_end));
  errors_ = NonBlocking(std::move(errors.read_end));
}

Child::~Child() {
  if (!exit_) Reap(true);
}

// Waits a little for any stream to move, and takes in what came. False once the deadline has passed.
bool Child::Pump(Deadline deadline, bool until_writable) {
  if (interruptible_) ThrowIfInterrupted();
  const int64_t left = std::chrono::ceil<std::chrono::milliseconds>(deadline - Clock::now()).count();
  std::array<pollfd, 3> streams{{{output_.get(), POLLIN, 0},
                                 {errors_.get(), POLLIN, 0},
                                 {until_writable ? input_.get() : -1, POLLOUT, 0}}};
  // With both streams closed, only the exit is left to wait for, and it is usually at hand.
  const int64_t longest = output_.is_open() || errors_.is_open() ? kPollMilliseconds : 1;
  poll(streams.data(), streams.size(), static_cast<int>(std::clamp<int64_t>(left, 0, longest)));
  if (streams[0].revents != 0) ReadAvailable(output_, output_text_);
  if (streams[1].revents != 0) ReadAvailable(errors_, error_text_);
  KeepEnds(error_text_, kKeptErrorBytes);
  return left > 0;
}

Child::Io Child::Write(std::string_view bytes, Deadline deadline) {
  while (!bytes.empty()) {
    const ssize_t written = write(input_.get(), bytes.data(), bytes.size());
    if (written >= 0) {
      bytes.remove_prefix(written);
    } else if (errno != EAGAIN && errno != EINTR) {
      return Io::kClosed;
    } else if (!Pump(deadline, true)) {
      return Io::kTimedOut;
    }
  }
  return Io::kDone;
}

Child::Io Child::Read(char* into, size_t size, Deadline deadline) {
  while (true) {
    const size_t copied = output_text_.copy(into, size, output_taken_);
    output_taken_ += copied;
    into += copied;
    size -= copied;
    if (size == 0) return Io::kDone;
    output_text_.clear();
    output_taken_ = 0;
    if (!output_.is_open()) return Io::kClosed;
    if (!Pump(deadline, false) && output_text_.empty()) return Io::kTimedOut;
  }
}

void Child::Reap(bool timed_out) {
  // The leader is not waited for yet, so its number cannot have gone to another group.
  kill(-pid_, SIGKILL);
  kill(pid_, SIGKILL);
  int status = 0;
  while (waitpid(pid_, &status, 0) < 0 && errno == EINTR) {
  }
  exit_ = ExitOfStatus(status);
  if (timed_out) exit_ = {.code = exit_->code, .timed_out = true};
}

// Takes in what the pipes hold now. Bounded, because a live child may never stop writing.
void Child::Drain() {
  for (int chunk = 0; chunk < 16 && ReadAvailable(output_, output_text_); ++chunk) {
  }
  for (int chunk = 0; chunk < 16 && ReadAvailable(errors_, error_text_); ++chunk) {
  }
}

Exit Child::Wait(Deadline deadline) {
  while (!exit_) {
    siginfo_t ended{};
    waitid(P_PID, pid_, &ended, WEXITED | WNOHANG | WNOWAIT);
    if (ended.si_pid != 0) {
      Reap(false);
    } else if (!Pump(deadline, false)) {
      Reap(true);
    }
    KeepEnds(output_text_, kKeptOutputBytes);
  }
  Drain();
  return *exit_;
}

void Child::Dismiss(Deadline deadline) noexcept {  // NOLINT(bugprone-exception-escape)
  interruptible_ = false;
  Wait(deadline);
}

std::string Child::TakeOutput() {
  return std::exchange(output_text_, {}).erase(0, std::exchange(output_taken_, 0));
}

std::string Child::TakeErrors() {
  Drain();
  return std::exchange(error_text_, {});
}

Finished RunToEnd(const Command& command, double timeout_seconds, std::string_view input) {
  const Deadline deadline = After(timeout_seconds);
  Child child(command);
  child.Write(input, deadline);
  child.CloseInput();
  const Exit exit = child.Wait(deadline);
  return {exit, child.TakeOutput(), child.TakeErrors()};
}

ForegroundExit RunInForeground(const Command& command, const Descriptor& input,
                               const std::function<void()>& meanwhile) {
  ThrowIfInterrupted();
  const pid_t pid = Spawn(command, {input.get(), -1, -1}, false);
  int status = 0;
  for (int64_t turn = 1; waitpid(pid, &status, WNOHANG) == 0; ++turn) {
    if (const int number = signal_to_pass_on.exchange(0)) kill(pid, number);
    // Whatever goes wrong on our side, the program is waited for.
    Guarded(meanwhile, [](const char* /*why*/) {});
    // A short program is not kept waiting, and a long one is not disturbed.
    std::this_thread::sleep_for(std::chrono::milliseconds(std::min<int64_t>(1 + turn / 20, 20)));
  }
  signal_to_pass_on = 0;
  return {ExitOfStatus(status), interrupted.exchange(false)};
}

std::optional<Path> FindOnPath(std::string_view program) {
  const auto runs = [](const Path& path) {
    return access(path.c_str(), X_OK) == 0 && !std::filesystem::is_directory(path);
  };
  if (Contains(program, "/")) return runs(program) ? std::optional<Path>(program) : std::nullopt;
  const char* variable = std::getenv("PATH");
  const std::string folders = ReplaceAll(variable != nullptr ? variable : "", ":", "\n");
  for (const std::string_view folder : SplitLines(folders)) {
    if (runs(Path(folder) / program)) return Path(folder) / program;
  }
  return std::nullopt;
}

}  // namespace kcheck
