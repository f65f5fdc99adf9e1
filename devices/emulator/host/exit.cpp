#include "devices/emulator/host/exit.h"

#include <fmt/core.h>
#include <unistd.h>

#include <atomic>
#include <cstdlib>

#include "core/error.h"
#include "devices/emulator/host/device_memory.h"
#include "devices/emulator/host/lifetimes.h"
#include "devices/emulator/host/loans.h"
#include "devices/emulator/host/refusals.h"
#include "devices/emulator/host/report.h"
#include "devices/emulator/host/unmapped.h"

namespace kcheck::emulator {
namespace {

std::atomic<pid_t> first_caller = 0;
// Exit handlers run in reverse, so those that a program registered before the driver's run after them.
thread_local bool driver_is_gone = false;

// Among the last things that a process does, so that the program's own exit handlers have run.
[[gnu::destructor]] void EndProcess() {
  if (first_caller == getpid() && ChecksHost()) {
    Guarded(
        [] {
          ReportRefusedSizes();
          ReportUnawaitedResults();
          ReportWritesAfterUnmap();
          CountedObject::ReportLeaks();
          ReportPeak();
          ReportMagnitudes();
        },
        [](const char* why) { ReportLack(fmt::format("a way past its own error: {}", why)); });
  }
  ExitIfAsked();
}

}  // namespace

void NoteCallBeforeExit() {
  // This library drops its own calls of atexit, to keep LLVM's statics.
  if (first_caller == 0 && first_caller.exchange(getpid()) == 0)
    on_exit([](int /*status*/, void* /*unused*/) { driver_is_gone = true; }, nullptr);
  if (!driver_is_gone || !ApiCall::IsChecked() || !ApiCall::Function().starts_with("clRelease")) return;
  driver_is_gone = false;  // The first would be the program's end.
  ReportHostFault(
      {.cause = Cause::kUseAfterRelease,
       .summary = "an exit handler releases objects after a board's driver has shut down",
       .calls = {{ApiCall::Site(), fmt::format("{} is the first such call", ApiCall::Function())}},
       .status = Status::kRisk,
       .details = {"release them before main returns, or not at all"}});
}

}  // namespace kcheck::emulator
