// Which refused calls are faults. A program may ask for anything and take no for an answer, but work that it
// gives the device must be done.
#pragma once

#include <cstdint>
#include <string>

namespace kcheck::emulator {

struct Refusal {
  int code = 0;
  std::string reason = {};  // For the finding, with the figures. Empty where the code says it all.
  std::string kernel = {};
  bool is_of_null = false;   // A handle was null.
  bool is_reported = false;  // As a lack, or as another finding.
};

// Of the calling thread's call.
void NoteRefusal(const Refusal& refusal);

// A tuner tries one launch in several ways, and some are refused.
struct LaunchAttempt {
  uint64_t work = 0;  // A hash of the kernel's name and its arguments.
  uint64_t way = 0;   // A hash of its code, its work-group and its local memory.
  int64_t launch = 0;
};
void NoteAcceptedLaunch(const LaunchAttempt& attempt);
void NoteRefusedLaunch(const LaunchAttempt& attempt, const Refusal& refusal);
// At the exit: those that were never launched in another way.
void ReportRefusedSizes();

}  // namespace kcheck::emulator
