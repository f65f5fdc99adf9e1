// Coarse-grained shared virtual memory: buffers that are known by their address.
#include "devices/emulator/api/boxes.h"
#include "devices/emulator/api/platform.h"
#include "devices/emulator/api/queue.h"

namespace kcheck::emulator::api {
namespace {

struct SharedAllocations {
  std::mutex mutex;
  std::map<const void*, std::shared_ptr<Memory>> by_start;
};

Command SharedCommand(cl_command_queue queue, cl_command_type type, cl_uint count, const cl_event* needs,
                      cl_event* event) {
  Command command(queue, type, count, needs, event);
  RequireVersion(200);
  return command;
}

Box HostRange(const void* start, size_t size) { return HostBox(start, kOrigin.data(), {size, 1, 1}, 0, 0); }

}  // namespace

SharedPlace FindShared(const void* address) {
  auto& shared = Lasting<SharedAllocations>();
  const std::lock_guard lock(shared.mutex);
  const auto after = shared.by_start.upper_bound(address);
  if (after == shared.by_start.begin()) return {};
  const std::shared_ptr<Memory>& memory = std::prev(after)->second;
  const size_t offset = static_cast<const std::byte*>(address) - memory->data();
  return offset <= memory->size() ? SharedPlace{memory, offset} : SharedPlace{};
}

extern "C" {

void* clSVMAlloc(cl_context context, cl_svm_mem_flags flags, size_t size, cl_uint alignment) {
  return Create(nullptr, [&]() -> void* {
    Context::From(context);
    RequireVersion(200);
    RequireMemoryFlags(flags, nullptr);
    Require(size > 0 && size <= Board::Get().Limit(&Profile::max_mem_alloc_size), CL_INVALID_BUFFER_SIZE);
    Require((alignment & (alignment - 1)) == 0 && alignment <= 4096, CL_INVALID_VALUE);
    const std::shared_ptr<Memory> memory = Allocate(size);
    memory->Share();
    const std::lock_guard lock(Lasting<SharedAllocations>().mutex);
    Lasting<SharedAllocations>().by_start[memory->data()] = memory;
    return memory->data();
  });
}

void clSVMFree(cl_context /*context*/, void* start) {
  const std::lock_guard lock(Lasting<SharedAllocations>().mutex);
  Lasting<SharedAllocations>().by_start.erase(start);
}

cl_int clEnqueueSVMFree(cl_command_queue queue, cl_uint start_count, void** starts,
                        void(CL_CALLBACK* free_them)(cl_command_queue, cl_uint, void**, void*), void* user,
                        cl_uint count, const cl_event* needs, cl_event* event) {
  return Call([&] {
    Command command = SharedCommand(queue, CL_COMMAND_SVM_FREE, count, needs, event);
    Require((start_count == 0) == (starts == nullptr), CL_INVALID_VALUE);
    command.Submit([=, list = std::vector<void*>(starts, starts + start_count)]() mutable {
      if (free_them != nullptr) return free_them(queue, start_count, list.data(), user);
      for (void* start : list) clSVMFree(nullptr, start);
    });
  });
}

cl_int clEnqueueSVMMemcpy(cl_command_queue queue, cl_bool blocking, void* to, const void* from, size_t size,
                          cl_uint count, const cl_event* needs, cl_event* event) {
  return Call([&] {
    Command command = SharedCommand(queue, CL_COMMAND_SVM_MEMCPY, count, needs, event);
    if (size == 0) return command.Submit({}, blocking);
    const Box source = HostRange(from, size), target = HostRange(to, size);
    Require(source.start + size <= target.start || target.start + size <= source.start, CL_MEM_COPY_OVERLAP);
    command.Submit([=] { CopyBox(source, target); }, blocking);
  });
}

cl_int clEnqueueSVMMemFill(cl_command_queue queue, void* start, const void* pattern, size_t pattern_size,
                           size_t size, cl_uint count, const cl_event* needs, cl_event* event) {
  return Call([&] {
    Command command = SharedCommand(queue, CL_COMMAND_SVM_MEMFILL, count, needs, event);
    Require(IsPattern(pattern, pattern_size) && size % pattern_size == 0, CL_INVALID_VALUE);
    if (size == 0) return command.Submit({});
    command.Submit(
        [box = HostRange(start, size), bytes = std::string(static_cast<const char*>(pattern), pattern_size)] {
          FillBox(box, bytes);
        });
  });
}

cl_int clEnqueueSVMMap(cl_command_queue queue, cl_bool blocking, cl_map_flags flags, void* start, size_t size,
                       cl_uint count, const cl_event* needs, cl_event* event) {
  return Call([&] {
    Command command = SharedCommand(queue, CL_COMMAND_SVM_MAP, count, needs, event);
    Require(start != nullptr && size > 0 && flags <= CL_MAP_WRITE_INVALIDATE_REGION, CL_INVALID_VALUE);
    command.Submit({}, blocking);
  });
}

cl_int clEnqueueSVMUnmap(cl_command_queue queue, void* start, cl_uint count, const cl_event* needs,
                         cl_event* event) {
  return Call([&] {
    Command command = SharedCommand(queue, CL_COMMAND_SVM_UNMAP, count, needs, event);
    Require(start != nullptr, CL_INVALID_VALUE);
    command.Submit({});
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
