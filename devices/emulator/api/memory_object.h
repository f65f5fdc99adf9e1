// Buffers, sub-buffers and images.
#pragma once

#include <map>
#include <optional>
#include <set>

#include "devices/emulator/api/context.h"
#include "devices/emulator/memory.h"

namespace kcheck::emulator::api {

struct MemoryObject : Object<MemoryObject, _cl_mem, CL_INVALID_MEM_OBJECT> {
  std::shared_ptr<Context> context;
  std::shared_ptr<MemoryObject> parent;  // Of a sub-buffer, or of an image over another object.
  cl_mem_flags flags = 0;
  Properties<cl_mem_properties> properties;

  std::shared_ptr<Memory> memory;
  size_t offset = 0;  // Into `memory`.
  size_t size = 0;
  ImageLayout image{.type = CL_MEM_OBJECT_BUFFER};

  std::mutex mutex;
  std::multiset<void*> mappings;
  DestructorCallbacks on_destruction;

  bool is_buffer() const { return image.type == CL_MEM_OBJECT_BUFFER; }
  std::byte* data() const { return memory->data() + offset; }
  void RequireHostAccess(bool reads, bool writes) const;
};

// Refuses flags that contradict each other or `host`.
void RequireMemoryFlags(cl_mem_flags flags, const void* host);
// The flags of an object over `parent`, with what it inherits. Refuses more access than the parent gives.
cl_mem_flags InheritFlags(cl_mem_flags flags, const MemoryObject& parent);
// Counts against the board's global memory while it lives. With `host`, those bytes are the memory.
std::shared_ptr<Memory> Allocate(size_t size, void* host = nullptr);

// Where an address lies in shared virtual memory.
struct SharedPlace {
  std::shared_ptr<Memory> memory;  // Null where it lies in none.
  size_t offset = 0;
};
SharedPlace FindShared(const void* address);

}  // namespace kcheck::emulator::api
