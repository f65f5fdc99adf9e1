// Moving bytes. Every read, write, copy and fill is of a box of rows, in an allocation or on the host.
#pragma once

#include <string_view>

#include "devices/emulator/api/memory_object.h"
#include "devices/emulator/host/order.h"

namespace kcheck::emulator::api {

struct Box : Rows {
  std::shared_ptr<Allocation> memory;    // Null on the host.
  std::shared_ptr<MemoryObject> object;  // Null also in shared virtual memory.

  size_t offset() const { return start - memory->data(); }
  bool Has(cl_mem_flags flag) const { return object && (object->flags & flag) != 0; }
};

// Each refuses a box that leaves its object. A pitch of 0 is the tightest.
Box BufferBox(std::shared_ptr<MemoryObject> buffer, const size_t* origin, const Extent& extent,
              size_t row_pitch, size_t slice_pitch);
Box BufferRange(std::shared_ptr<MemoryObject> buffer, size_t offset, size_t size);
Box HostBox(const void* host, const size_t* origin, const Extent& extent, size_t row_pitch,
            size_t slice_pitch);
// `origin` and `region` count pixels. The layers of a 1D array become slices.
Box ImageBox(std::shared_ptr<MemoryObject> image, const size_t* origin, const size_t* region);

bool Overlap(const Box& a, const Box& b);

// The rest are a command's work.
using Order = std::shared_ptr<const CommandOrder>;
// The boxes have one extent. Between allocations, uninitialized bytes stay uninitialized. Unless it is
// `blocking`, the command borrows the host's side.
void CopyBox(const Box& from, const Box& to, const Order& command, bool blocking);
void FillBox(const Box& box, std::string_view pattern, const Order& command);
// Checks the command against the host and against other commands.
void NoteAccess(const Box& box, bool writes, const Order& command);
// These two do not ask who owns the memory. The host gets poison for bytes that were never written, and what
// kernels have left uninitialized there has reached an output.
void CopyToHost(const Box& from, const Rows& host);
void CopyFromHost(const Rows& host, const Box& to);

inline constexpr std::array<size_t, 3> kOrigin = {0, 0, 0};

// Refuses a fill's pattern of a size that OpenCL does not allow, or that does not divide the range.
void RequirePattern(const void* pattern, size_t pattern_size, size_t offset, size_t size);

}  // namespace kcheck::emulator::api
