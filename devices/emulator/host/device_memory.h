// How much device memory the process holds, its peak, and the places that allocated it.
#pragma once

#include "devices/emulator/host/call_site.h"

namespace kcheck::emulator {

// `place` may be null.
void NoteAllocated(const CallSite* place, size_t bytes);
void NoteFreed(const CallSite* place, size_t bytes);
size_t AllocatedBytes();
// At the exit, and where the memory runs out, since the program may not get as far.
void ReportPeak();

}  // namespace kcheck::emulator
