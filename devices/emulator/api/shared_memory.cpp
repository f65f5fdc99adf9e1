#include "devices/emulator/api/shared_memory.h"

#include <deque>

#include "devices/emulator/api/lacks.h"
#include "devices/emulator/api/maps.h"
#include "devices/emulator/api/platform.h"
#include "devices/emulator/host/report.h"

namespace kcheck::emulator::api {
namespace {

// Freed allocations keep their addresses to themselves for so long.
constexpr size_t kMostKeptFreed = 256;

struct SharedRange {
  std::shared_ptr<SharedMemory> shared;
  size_t size = 0;
  std::shared_ptr<Pages> pages;  // The host's side.
};

struct SharedRanges {
  std::map<const std::byte*, SharedRange> by_start;
  std::deque<const std::byte*> freed;
};

Command SharedCommand(cl_command_queue queue, cl_command_type type, cl_uint count, const cl_event* needs,
                      cl_event* event) {
  Command command(queue, type, count, needs, event);
  RequireSharedMemory();
  return command;
}

// The device's side where the range lies in shared virtual memory.
Box SharedOrHostRange(const void* start, size_t size) {
  Box box = HostBox(start, kOrigin.data(), {size, 1, 1}, 0, 0);
  const auto [shared, offset] = FindShared(start);
  if (!shared) return box;
  box.memory = MemoryOf(*shared, "the pointer");
  Require(size <= box.memory->size() - offset, CL_INVALID_VALUE,
          "it reaches to byte {} of an allocation of {}", offset + size, box.memory->size());
  box.start = box.memory->data() + offset;
  return box;
}

Box SharedRangeAt(const void* start, size_t size) {
  Box box = SharedOrHostRange(start, size);
  Require(box.memory != nullptr, CL_INVALID_VALUE, "the pointer is not from clSVMAlloc");
  return box;
}

// `command` is null for clSVMFree, which waits for nothing.
void FreeShared(const void* start, const CallSite* site, const CommandOrder* command) {
  const HostLock lock;
  auto& [ranges, freed] = Lasting<SharedRanges>();
  const auto found = ranges.find(static_cast<const std::byte*>(start));
  if (found == ranges.end()) {
    if (start != nullptr)
      ReportHostFault({.summary = "a pointer that is not from clSVMAlloc is freed",
                       .calls = {{site, "it is freed here"}}});
    return;
  }
  SharedMemory& shared = *found->second.shared;
  HostFault fault{.cause = Cause::kUseAfterRelease, .calls = {{site, "it is freed here"}}};
  if (!shared.memory) {
    fault.summary = "shared virtual memory is freed twice";
    fault.calls.push_back({shared.freed, "it was freed here"});
    return ReportHostFault(fault);
  }
  if (const CommandAccess* user = shared.memory->AnyNotBefore(command)) {
    fault.summary = "shared virtual memory is freed before its commands have ended";
    fault.calls.push_back({user->command->site, user->Describe()});
    // Where the device shares the host's memory, an unmap has nothing to move.
    if (user->command->site->function() == "clEnqueueSVMUnmap") fault.status = Status::kRisk;
    ReportHostFault(fault);
  }
  shared = {.freed = site};
  found->second.pages->Discard();
  freed.push_back(found->first);
  if (freed.size() <= kMostKeptFreed) return;
  ranges.erase(freed.front());
  freed.pop_front();
}

}  // namespace

SharedPlace FindShared(const void* address) {
  const HostLock lock;
  const auto& ranges = Lasting<SharedRanges>().by_start;
  const auto after = ranges.upper_bound(static_cast<const std::byte*>(address));
  if (after == ranges.begin()) return {};
  const auto& [start, range] = *std::prev(after);
  const size_t offset = static_cast<const std::byte*>(address) - start;
  return offset <= range.size ? SharedPlace{range.shared, offset} : SharedPlace{};
}

std::shared_ptr<Allocation> MemoryOf(const SharedMemory& shared, std::string_view role,
                                     std::string_view kernel) {
  const CallSite* site = ApiCall::Site();
  const HostLock lock;
  if (shared.memory) return shared.memory;
  ReportHostFault(
      {.cause = Cause::kUseAfterRelease,
       .summary = fmt::format("{} is shared virtual memory that was freed", role),
       .calls = {{site, fmt::format("{} uses it", ApiCall::Function())}, {shared.freed, "it was freed here"}},
       .kernel = std::string(kernel)});
  throw Refusal{.code = CL_INVALID_VALUE, .is_reported = true};
}

extern "C" {

void* clSVMAlloc(cl_context context, cl_svm_mem_flags flags, size_t size, cl_uint alignment) {
  return Create(nullptr, [&]() -> void* {
    Context::From(context);
    RequireSharedMemory();
    const cl_bitfield asked =
        ((flags & CL_MEM_SVM_FINE_GRAIN_BUFFER) != 0 ? CL_DEVICE_SVM_FINE_GRAIN_BUFFER : 0) |
        ((flags & CL_MEM_SVM_ATOMICS) != 0 ? CL_DEVICE_SVM_ATOMICS : 0);
    Require((asked & ~Board::Get().svm_capabilities()) == 0 && asked != CL_DEVICE_SVM_ATOMICS,
            CL_INVALID_VALUE, "the board has no shared virtual memory with the flags {:#x}", flags);
    RequireMemoryFlags(flags & ~cl_svm_mem_flags{CL_MEM_SVM_FINE_GRAIN_BUFFER | CL_MEM_SVM_ATOMICS}, nullptr);
    RequireAllocationSize(size);
    Require((alignment & (alignment - 1)) == 0 && alignment <= 4096, CL_INVALID_VALUE,
            "the alignment {} is no power of two up to 4,096", alignment);
    const auto pages = std::make_shared<Pages>(size);
    const bool is_coherent = (flags & CL_MEM_SVM_FINE_GRAIN_BUFFER) != 0;
    const auto shared = std::make_shared<SharedMemory>(
        SharedMemory{Allocate(size, is_coherent ? pages->data() : nullptr), flags});
    shared->memory->StandOn(pages);
    const HostLock lock;
    Lasting<SharedRanges>().by_start[pages->data()] = {shared, size, pages};
    return pages->data();
  });
}

void clSVMFree(cl_context /*context*/, void* start) {
  Call([&] { FreeShared(start, ApiCall::Site(), nullptr); });
}

cl_int clEnqueueSVMFree(cl_command_queue queue, cl_uint start_count, void** starts,
                        void(CL_CALLBACK* free_them)(cl_command_queue, cl_uint, void**, void*), void* user,
                        cl_uint count, const cl_event* needs, cl_event* event) {
  return Call([&] {
    Command command = SharedCommand(queue, CL_COMMAND_SVM_FREE, count, needs, event);
    Require((start_count == 0) == (starts == nullptr), CL_INVALID_VALUE);
    command.Submit(
        [=, list = std::vector<void*>(starts, starts + start_count), order = command.order()]() mutable {
          if (free_them == nullptr) {
            for (void* start : list) FreeShared(start, order->site, order.get());
            return;
          }
          // The program's function runs in the queue's order.
          NoteAwaited(order->clock);
          free_them(queue, start_count, list.data(), user);
        });
  });
}

cl_int clEnqueueSVMMemcpy(cl_command_queue queue, cl_bool blocking, void* to, const void* from, size_t size,
                          cl_uint count, const cl_event* needs, cl_event* event) {
  return Call([&] {
    Command command = SharedCommand(queue, CL_COMMAND_SVM_MEMCPY, count, needs, event);
    if (size == 0) return command.Submit({}, blocking);
    const Box source = SharedOrHostRange(from, size), target = SharedOrHostRange(to, size);
    Require(!Overlap(source, target), CL_MEM_COPY_OVERLAP, "its source and its target overlap");
    command.Submit([=, order = command.order()] { CopyBox(source, target, order, blocking != CL_FALSE); },
                   blocking);
  });
}

cl_int clEnqueueSVMMemFill(cl_command_queue queue, void* start, const void* pattern, size_t pattern_size,
                           size_t size, cl_uint count, const cl_event* needs, cl_event* event) {
  return Call([&] {
    Command command = SharedCommand(queue, CL_COMMAND_SVM_MEMFILL, count, needs, event);
    RequirePattern(pattern, pattern_size, reinterpret_cast<uintptr_t>(start), size);
    if (size == 0) return command.Submit({});
    command.Submit([box = SharedOrHostRange(start, size), order = command.order(),
                    bytes = std::string(static_cast<const char*>(pattern), pattern_size)] {
      FillBox(box, bytes, order);
    });
  });
}

cl_int clEnqueueSVMMap(cl_command_queue queue, cl_bool blocking, cl_map_flags flags, void* start, size_t size,
                       cl_uint count, const cl_event* needs, cl_event* event) {
  return Call([&] {
    Command command = SharedCommand(queue, CL_COMMAND_SVM_MAP, count, needs, event);
    Map(command, SharedRangeAt(start, size), flags, blocking);
  });
}

cl_int clEnqueueSVMUnmap(cl_command_queue queue, void* start, cl_uint count, const cl_event* needs,
                         cl_event* event) {
  return Call([&] {
    Command command = SharedCommand(queue, CL_COMMAND_SVM_UNMAP, count, needs, event);
    Unmap(command, SharedRangeAt(start, 1), start);
  });
}

cl_int clEnqueueSVMMigrateMem(cl_command_queue queue, cl_uint start_count, const void** starts,
                              const size_t* /*sizes*/, cl_mem_migration_flags /*flags*/, cl_uint count,
                              const cl_event* needs, cl_event* event) {
  return Call([&] {
    Command command = SharedCommand(queue, CL_COMMAND_SVM_MIGRATE_MEM, count, needs, event);
    Require(start_count > 0 && starts != nullptr, CL_INVALID_VALUE);
    command.Submit({});
  });
}

}  // extern "C"

}  // namespace kcheck::emulator::api
