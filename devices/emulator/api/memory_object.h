// Buffers, sub-buffers and images.
#pragma once

#include "devices/emulator/api/context.h"
#include "devices/emulator/host/allocation.h"

namespace kcheck::emulator::api {

struct MemoryObject : Object<MemoryObject, _cl_mem, CL_INVALID_MEM_OBJECT> {
  std::shared_ptr<Context> context;
  std::shared_ptr<MemoryObject> parent;  // Of a sub-buffer, or of an image over another object.
  cl_mem_flags flags = 0;
  Properties<cl_mem_properties> properties;

  std::shared_ptr<Allocation> memory;
  size_t offset = 0;  // Into `memory`.
  size_t size = 0;
  ImageLayout image{.type = CL_MEM_OBJECT_BUFFER};

  DestructorCallbacks on_destruction;

  std::string Make() const override { return std::to_string(size); }
  size_t bytes() const override { return size; }
  bool is_buffer() const { return image.type == CL_MEM_OBJECT_BUFFER; }
  std::byte* data() const { return memory->data() + offset; }
  // Null unless it stands on the host's memory.
  std::byte* host_data() const {
    return memory->host_data() != nullptr ? memory->host_data() + offset : nullptr;
  }
  void RequireHostAccess(bool reads, bool writes) const;
};

// Refuses flags that contradict each other or `host`.
void RequireMemoryFlags(cl_mem_flags flags, const void* host);
// The flags of an object over `parent`, with what it inherits. Refuses more access than the parent gives.
cl_mem_flags InheritFlags(cl_mem_flags flags, const MemoryObject& parent);
void RequireAllocationSize(size_t size);
// Refuses more than the board's global memory. `coherent` is as for Allocation.
std::shared_ptr<Allocation> Allocate(size_t size, void* coherent = nullptr);
// Gives `object`, which has its size, the memory that CL_MEM_USE_HOST_PTR asks for.
void PlaceOverHost(MemoryObject& object, void* host);

}  // namespace kcheck::emulator::api
