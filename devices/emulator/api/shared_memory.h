// Shared virtual memory: allocations that are known by their address.
#pragma once

#include "devices/emulator/api/call.h"
#include "devices/emulator/host/allocation.h"

namespace kcheck::emulator::api {

struct SharedMemory {
  std::shared_ptr<Allocation> memory;  // Null once it is freed. Read it under the HostLock.
  cl_svm_mem_flags flags = 0;
  const CallSite* freed = nullptr;
};

struct SharedPlace {
  std::shared_ptr<SharedMemory> shared;  // Null where the address lies in none.
  size_t offset = 0;
};
// It also finds the latest that were freed.
SharedPlace FindShared(const void* address);
// Refuses one that was freed. `role` and `kernel` are for that finding.
std::shared_ptr<Allocation> MemoryOf(const SharedMemory& shared, std::string_view role,
                                     std::string_view kernel = "");

}  // namespace kcheck::emulator::api
