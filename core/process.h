// Child processes with deadlines. Each has a process group of its own, which dies with its Child.
#pragma once

#include <chrono>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/descriptor.h"
#include "core/files.h"

namespace kcheck {

using Clock = std::chrono::steady_clock;
using Deadline = Clock::time_point;
Deadline After(double seconds);
double SecondsSince(Clock::time_point start);

// From here on, SIGINT, SIGQUIT, SIGTERM and SIGHUP make every wait on a child throw Interrupted.
void CatchInterrupts();
void ThrowIfInterrupted();

struct Pipe {
  Descriptor read_end, write_end;
};
// Throws ToolError.
Pipe MakePipe();

struct Command {
  std::vector<std::string> argv;                   // No shell; argv[0] is looked for on PATH.
  Path folder;                                     // Empty for ours.
  std::map<std::string, std::string> environment;  // Added to ours.
  bool output_is_log = false;  // Its standard output joins its errors, of which only so much is kept.
};

struct Exit {
  int code = 0;
  int signal = 0;
  bool timed_out = false;

  bool ok() const { return code == 0 && signal == 0 && !timed_out; }
};
// "exited with status 1", "died of SIGSEGV", "did not finish in time".
std::string Describe(const Exit& exit);

class Child {
 public:
  enum class Io { kDone, kClosed, kTimedOut };

  // Throws ToolError where the program cannot be started.
  explicit Child(const Command& command);
  ~Child();
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;

  Io Write(std::string_view bytes, Deadline deadline);
  void CloseInput() { input_.Close(); }
  // Exactly `size` bytes of standard output.
  Io Read(char* into, size_t size, Deadline deadline);
  // Kills it at the deadline.
  Exit Wait(Deadline deadline);
  // The same, for destructors: Ctrl-C does not cut it short.
  void Dismiss(Deadline deadline) noexcept;  // NOLINT(bugprone-exception-escape): only Ctrl-C throws.

  // What has arrived and was not taken yet. Of long errors, the start and the end are kept.
  std::string TakeOutput();
  std::string TakeErrors();

 private:
  bool Pump(Deadline deadline, bool until_writable);
  void Drain();
  void Reap(bool timed_out);

  int pid_ = -1;
  Descriptor input_, output_, errors_;
  std::string output_text_, error_text_;
  size_t output_taken_ = 0;
  std::optional<Exit> exit_;
  bool interruptible_ = true;
};

struct Finished {
  Exit exit;
  std::string output;
  std::string errors;
};
Finished RunToEnd(const Command& command, double timeout_seconds, std::string_view input = {});

struct ForegroundExit {
  Exit exit;
  bool interrupted = false;
};
// With our terminal and standard streams, or with `input` where that is open, and with no deadline. A signal
// that asks us to stop goes to it instead, so that what it has done can still be reported. `meanwhile` is
// called every few milliseconds. Throws ToolError where it cannot be started.
ForegroundExit RunInForeground(const Command& command, const Descriptor& input,
                               const std::function<void()>& meanwhile);

std::optional<Path> FindOnPath(std::string_view program);

}  // namespace kcheck
