// What the host must not write: a map for reading, and any map once it is unmapped.
#pragma once

#include "devices/emulator/host/allocation.h"

namespace kcheck::emulator {

// At its unmap. Its pages are poisoned and kept for a while. Hold the HostLock.
void CheckUnmapped(Mapping& mapping, const CallSite* unmap);
// At the exit.
void ReportWritesAfterUnmap();

}  // namespace kcheck::emulator
