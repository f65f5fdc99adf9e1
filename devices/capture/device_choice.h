// The device that the program is meant to run on.
#pragma once

#include "devices/capture/driver.h"

namespace kcheck::capture {

bool RunsOnEmulator();
// For each launch: whether its queue is on that device. One that is not is counted as missed.
bool NoteDeviceOf(cl_command_queue queue);

// While one lives, the emulator takes the thread's calls for the recorder's, and not the program's.
class OwnCalls {
 public:
  OwnCalls();
  OwnCalls(const OwnCalls&) = delete;
  OwnCalls& operator=(const OwnCalls&) = delete;
  ~OwnCalls();
};

}  // namespace kcheck::capture
