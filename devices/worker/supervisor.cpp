#include "supervisor.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <chrono>
#include <csignal>
#include <cstdio>
#include <cstring>

#include "core/descriptor.h"
#include "core/emulator_pulse.h"
#include "core/portable/emulator_link.h"

namespace kcheck::worker {
namespace {

constexpr int kTickMilliseconds = 100;
constexpr int kTicksBetweenHeartbeats = 10;

// Mapped into both processes, so that a step costs no message.
struct SharedState {
  std::atomic<bool> sending;
  std::atomic<uint32_t> serial;         // Moves on with each step.
  std::atomic<uint32_t> allowed_ticks;  // 0 while idle.
  KcStep step;
  int round;
  std::array<char, 40> call;
};

SharedState* shared = nullptr;
Descriptor from_host, to_host;
std::string pulse_path;

void WriteToHost(std::string_view bytes) {
  if (!to_host.WriteAll(bytes)) throw BrokenStream("the host has gone");
}

nlohmann::json WatchedStep() {
  // A wild kernel on a CPU device can have written here too.
  const std::string call(shared->call.data(), strnlen(shared->call.data(), shared->call.size()));
  KcStep step = shared->step;
  step.call = call.c_str();
  return StepToJson(step, shared->round);
}

void ReportEnd(int status, bool timed_out) {
  // After half a frame, the host can only be told by the end of the stream.
  if (shared->sending) return;
  WriteFrame(
      WriteToHost,
      {{"is", "ended"},
       {"step", WatchedStep()},
       {"timed_out", timed_out},
       {"advancing", WasAdvancing(pulse_path.c_str(), shared->allowed_ticks * (kTickMilliseconds / 1000.0))},
       {"signal", WIFSIGNALED(status) ? WTERMSIG(status) : 0},
       {"exit_code", WIFEXITED(status) ? WEXITSTATUS(status) : 0}});
}

// A kernel can fault before the driver's thread has told us that it began, which would blame the compiler.
void LingerBeforeDying() {
  struct sigaction action {};
  action.sa_flags = SA_RESETHAND;
  action.sa_handler = [](int number) {
    poll(nullptr, 0, 20);
    raise(number);
  };
  for (const int number : {SIGSEGV, SIGBUS, SIGILL, SIGTRAP}) sigaction(number, &action, nullptr);
}

// Time is counted in ticks of this loop, so a machine that was suspended does not overstay.
void WatchOver(pid_t child, const Descriptor& lifeline) {
  uint32_t serial = 0, ticks_in_step = 0;
  for (uint32_t tick = 1;; ++tick) {
    std::array<pollfd, 2> ends{{{from_host.get(), POLLRDHUP, 0}, {lifeline.get(), 0, 0}}};
    poll(ends.data(), ends.size(), kTickMilliseconds);
    if (ends[0].revents != 0) return;
    int status = 0;
    if (waitpid(child, &status, ends[1].revents != 0 ? 0 : WNOHANG) == child) return ReportEnd(status, false);

    const uint32_t allowed = shared->allowed_ticks, now = shared->serial;
    ticks_in_step = std::exchange(serial, now) == now ? ticks_in_step + 1 : 0;
    if (allowed == 0) continue;
    // Told at once: a process that is stuck inside a GPU driver may never end.
    if (ticks_in_step > allowed) return ReportEnd(0, true);
    if (tick % kTicksBetweenHeartbeats == 0 && !shared->sending.exchange(true)) {
      WriteFrame(WriteToHost, {{"is", "alive"}, {"step", WatchedStep()}});
      shared->sending = false;
    }
  }
}

}  // namespace

nlohmann::json StepToJson(const KcStep& step, int round) {
  return {{"phase", static_cast<int>(step.phase)},
          {"call", step.call},
          {"code", step.code},
          {"launch", step.launch},
          {"argument", step.argument},
          {"buffer", step.buffer},
          {"round", round}};
}

Frame Receive() {
  return ReadFrame([](char* into, size_t size) {
    while (size > 0) {
      const ssize_t got = read(from_host.get(), into, size);
      if (got < 0 && errno == EINTR) continue;
      if (got <= 0) throw BrokenStream("the host has gone");
      into += got;
      size -= got;
    }
  });
}

void Send(nlohmann::json header, const std::vector<std::string_view>& blobs) {
  // Whatever the driver has printed belongs to this job's log. A slow link is not the driver's delay.
  std::fflush(nullptr);
  StopWatching();
  while (shared->sending.exchange(true)) usleep(100);
  WriteFrame(WriteToHost, std::move(header), blobs);
  shared->sending = false;
}

void Watch(const KcStep& step, int round, double seconds) {
  shared->step = step;
  shared->round = round;
  std::snprintf(shared->call.data(), shared->call.size(), "%s", step.call);
  ++shared->serial;
  shared->allowed_ticks = static_cast<uint32_t>(std::min(seconds * 1000 / kTickMilliseconds + 1, 1e9));
}

void StopWatching() { shared->allowed_ticks = 0; }

int Supervise(const std::function<void()>& serve) {
  void* page = mmap(nullptr, sizeof(SharedState), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  std::array<int, 2> ends{};
  if (page == MAP_FAILED || pipe2(ends.data(), O_CLOEXEC) != 0) return 1;
  shared = new (page) SharedState{};
  Descriptor lifeline(ends[0]), held_by_child(ends[1]);

  from_host = Descriptor(fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 3));
  to_host = Descriptor(fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 3));
  dup2(Descriptor(open("/dev/null", O_RDONLY)).get(), STDIN_FILENO);
  dup2(STDERR_FILENO, STDOUT_FILENO);
  std::signal(SIGPIPE, SIG_IGN);
  // Crashes are everyday data here, and a driver's core file is huge.
  const rlimit no_core{0, 0};
  setrlimit(RLIMIT_CORE, &no_core);

  if (FILE* pulse = std::getenv(KC_EMULATOR_REPORT) != nullptr ? std::tmpfile() : nullptr) {
    pulse_path = "/proc/self/fd/" + std::to_string(fileno(pulse));
    setenv(kEmulatorPulseVariable, pulse_path.c_str(), 1);
  }

  const pid_t child = fork();
  if (child < 0) return 1;
  try {
    if (child == 0) {
      prctl(PR_SET_PDEATHSIG, SIGKILL);
      LingerBeforeDying();
      serve();
    } else {
      held_by_child.Close();
      WatchOver(child, lifeline);
    }
  } catch (const BrokenStream&) {
    // Nobody is left to tell.
  }
  // Waited for, since a container may have no init to collect it.
  if (child > 0 && waitpid(child, nullptr, WNOHANG) == 0) {
    kill(child, SIGKILL);
    waitpid(child, nullptr, 0);
  }
  // Drivers' exit handlers crash and hang.
  _exit(0);
}

}  // namespace kcheck::worker
