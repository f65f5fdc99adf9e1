#include "devices/emulator/api/memory_object.h"

#include <bit>

#include "core/portable/emulator_link.h"
#include "core/text.h"
#include "devices/emulator/api/extensions.h"
#include "devices/emulator/api/maps.h"
#include "devices/emulator/api/platform.h"
#include "devices/emulator/api/shared_memory.h"
#include "devices/emulator/host/device_memory.h"

namespace kcheck::emulator::api {
namespace {

constexpr cl_mem_flags kKernelAccess = CL_MEM_READ_WRITE | CL_MEM_WRITE_ONLY | CL_MEM_READ_ONLY;
constexpr cl_mem_flags kHostAccess = CL_MEM_HOST_WRITE_ONLY | CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_NO_ACCESS;
constexpr cl_mem_flags kHostPointer = CL_MEM_USE_HOST_PTR | CL_MEM_ALLOC_HOST_PTR | CL_MEM_COPY_HOST_PTR;

Info MemoryInfo(MemoryObject& object, cl_mem_info name) {
  const bool over_host = (object.flags & CL_MEM_USE_HOST_PTR) != 0;
  switch (name) {
    case CL_MEM_TYPE:
      return object.image.type;
    case CL_MEM_FLAGS:
      return object.flags;
    case CL_MEM_SIZE:
      return object.size;
    case CL_MEM_HOST_PTR:
      return over_host ? object.host_data() : nullptr;
    case KC_MEM_VERSION: {
      const HostLock lock;
      return cl_ulong{object.memory->version()};
    }
    case CL_MEM_MAP_COUNT:
      return MapCount(object);
    case CL_MEM_REFERENCE_COUNT:
      return object.references();
    case CL_MEM_CONTEXT:
      return object.context->handle();
    case CL_MEM_ASSOCIATED_MEMOBJECT:
      return object.parent ? object.parent->handle() : nullptr;
    case CL_MEM_OFFSET:
      return object.is_buffer() && object.parent ? object.offset - object.parent->offset : 0;
    case CL_MEM_USES_SVM_POINTER:
    case CL_MEM_USES_SVM_POINTER_ARM:
      return over_host && FindShared(object.host_data()).shared != nullptr;
    case CL_MEM_PROPERTIES:
      return object.properties.given();
    default:
      throw Refusal{CL_INVALID_VALUE};
  }
}

cl_mem NewBuffer(cl_context context, const cl_mem_properties* properties, cl_mem_flags flags, size_t size,
                 void* host) {
  const auto buffer = MemoryObject::New();
  buffer->context = Context::From(context);
  buffer->properties = ReadProperties(Place::kMemoryProperty, properties, {}, CL_INVALID_PROPERTY);
  RequireMemoryFlags(flags, host);
  RequireAllocationSize(size);
  buffer->flags = flags == 0 ? CL_MEM_READ_WRITE : flags;
  buffer->size = size;
  (flags & CL_MEM_USE_HOST_PTR) != 0 ? PlaceOverHost(*buffer, host) : void(buffer->memory = Allocate(size));
  if ((flags & CL_MEM_COPY_HOST_PTR) != 0) {
    std::memcpy(buffer->data(), host, size);
    buffer->memory->MarkSet(0, size);
  }
  return buffer->Retain();
}

}  // namespace

void MemoryObject::RequireHostAccess(bool reads, bool writes) const {
  const cl_mem_flags against = (reads ? CL_MEM_HOST_WRITE_ONLY | CL_MEM_HOST_NO_ACCESS : 0) |
                               (writes ? CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_NO_ACCESS : 0);
  Require((flags & against) == 0, CL_INVALID_OPERATION, "the object's flags forbid the host to {} it",
          reads ? "read" : "write");
}

void RequireMemoryFlags(cl_mem_flags flags, const void* host) {
  flags &= ~ExtensionFlags(Place::kMemoryFlag, flags);
  Require((flags & ~(kKernelAccess | kHostAccess | kHostPointer | KC_MEM_POISONED | KC_MEM_SCRATCH)) == 0 &&
              std::popcount(flags & kKernelAccess) <= 1 && std::popcount(flags & kHostAccess) <= 1 &&
              ((flags & CL_MEM_USE_HOST_PTR) == 0 || (flags & kHostPointer) == CL_MEM_USE_HOST_PTR),
          CL_INVALID_VALUE, "the flags {:#x} are unknown, or contradict each other", flags);
  Require((host != nullptr) == ((flags & (CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR)) != 0),
          CL_INVALID_HOST_PTR,
          "a host pointer goes with CL_MEM_USE_HOST_PTR or CL_MEM_COPY_HOST_PTR, and only with them");
}

cl_mem_flags InheritFlags(cl_mem_flags flags, const MemoryObject& parent) {
  Require((flags & kHostPointer) == 0, CL_INVALID_VALUE);
  RequireMemoryFlags(flags, nullptr);
  if ((flags & kKernelAccess) == 0) flags |= parent.flags & kKernelAccess;
  if ((flags & kHostAccess) == 0) flags |= parent.flags & kHostAccess;
  const cl_mem_flags kept = parent.flags & (CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY);
  const cl_mem_flags kept_by_host = (flags & CL_MEM_HOST_NO_ACCESS) != 0 ? 0 : parent.flags & kHostAccess;
  Require((flags & kept) == kept && (flags & kept_by_host) == kept_by_host, CL_INVALID_VALUE,
          "the flags {:#x} allow more than the parent's {:#x}", flags, parent.flags);
  return flags | (parent.flags & kHostPointer);
}

void RequireAllocationSize(size_t size) {
  const size_t most = Board::Get().Limit(&Profile::max_mem_alloc_size);
  Require(size > 0 && size <= most, CL_INVALID_BUFFER_SIZE,
          "it asks for {} bytes, and the board allows 1 to {}", size, most);
}

std::shared_ptr<Allocation> Allocate(size_t size, void* coherent) {
  const size_t held = AllocatedBytes(), most = Board::Get().Limit(&Profile::global_mem_size);
  if (held + size <= most) return std::make_shared<Allocation>(size, coherent);
  ReportPeak();
  CountedObject::ReportLeaks();
  throw Refusal{CL_MEM_OBJECT_ALLOCATION_FAILURE,
                fmt::format("it asks for {} while the program holds {} of the board's {}", BytesInWords(size),
                            BytesInWords(held), BytesInWords(most))};
}

void PlaceOverHost(MemoryObject& object, void* host) {
  if (const auto [shared, offset] = FindShared(host); shared) {
    object.memory = MemoryOf(*shared, "the host pointer");
    object.offset = offset;
    return Require(object.size <= object.memory->size() - offset, CL_INVALID_BUFFER_SIZE,
                   "it reaches to byte {} of shared virtual memory of {}", offset + object.size,
                   object.memory->size());
  }
  object.memory = Allocate(object.size);
  object.memory->Mirror(host);
}

extern "C" {

cl_mem clCreateBufferWithProperties(cl_context context, const cl_mem_properties* properties,
                                    cl_mem_flags flags, size_t size, void* host, cl_int* code) {
  return Create(code, [&] {
    RequireVersion(300);
    return NewBuffer(context, properties, flags, size, host);
  });
}

cl_mem clCreateBuffer(cl_context context, cl_mem_flags flags, size_t size, void* host, cl_int* code) {
  return Create(code, [&] { return NewBuffer(context, nullptr, flags, size, host); });
}

cl_mem clCreateSubBuffer(cl_mem whole, cl_mem_flags flags, cl_buffer_create_type type, const void* place,
                         cl_int* code) {
  return Create(code, [&] {
    const auto parent = MemoryObject::From(whole);
    Require(parent->is_buffer() && parent->parent == nullptr, CL_INVALID_MEM_OBJECT,
            "the parent is an image or a sub-buffer");
    const auto part = MemoryObject::New();
    part->flags = InheritFlags(flags, *parent);
    Require(type == CL_BUFFER_CREATE_TYPE_REGION && place != nullptr, CL_INVALID_VALUE);
    const auto [origin, size] = *static_cast<const cl_buffer_region*>(place);
    Require(size > 0, CL_INVALID_BUFFER_SIZE, "its size is 0");
    Require(Plus(origin, size) <= parent->size, CL_INVALID_VALUE, "it reaches to byte {} of a buffer of {}",
            origin + size, parent->size);
    const size_t alignment = std::max<size_t>(1, Board::Get().Limit(&Profile::mem_base_addr_align) / 8);
    Require(origin % alignment == 0, CL_MISALIGNED_SUB_BUFFER_OFFSET,
            "its origin {} is no multiple of the board's {} bytes", origin, alignment);
    part->context = parent->context;
    part->parent = parent;
    part->memory = parent->memory;
    part->offset = parent->offset + origin;
    part->size = size;
    return part->Retain();
  });
}

cl_int clRetainMemObject(cl_mem object) {
  return Call([&] { MemoryObject::From(object)->Retain(); });
}

cl_int clReleaseMemObject(cl_mem object) {
  return Call([&] { MemoryObject::From(object)->Release(); });
}

cl_int clGetMemObjectInfo(cl_mem object, cl_mem_info name, size_t room, void* value, size_t* size) {
  return Call([&] { MemoryInfo(*MemoryObject::From(object), name).Give(room, value, size); });
}

cl_int clSetMemObjectDestructorCallback(cl_mem object, void(CL_CALLBACK* callback)(cl_mem, void*),
                                        void* user) {
  return Call([&] { MemoryObject::From(object)->on_destruction.Add(callback, object, user); });
}

}  // extern "C"

}  // namespace kcheck::emulator::api
