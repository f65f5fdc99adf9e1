// Moving bytes. Every read, write, copy and fill is of a box of rows, in a memory object or on the host.
#pragma once

#include <array>
#include <string_view>

#include "devices/emulator/api/memory_object.h"

namespace kcheck::emulator::api {

using Extent = std::array<size_t, 3>;  // Bytes in a row, rows, and slices.

struct Box {
  std::shared_ptr<MemoryObject> object;  // Null on the host.
  std::byte* start = nullptr;
  Extent extent{};
  size_t row_pitch = 0;
  size_t slice_pitch = 0;

  // From `start` to past the last byte.
  size_t span() const;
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
// The boxes have one extent. Between objects, unset bytes stay unset.
void CopyBox(const Box& from, const Box& to);
void FillBox(const Box& box, std::string_view pattern);
void MarkBoxSet(const Box& box);
// The host reads it, so what kernels have left unset there has reached an output.
void ReportUnsetIn(const Box& box);

inline constexpr std::array<size_t, 3> kOrigin = {0, 0, 0};

// Whether a fill's pattern has a size that OpenCL allows.
bool IsPattern(const void* pattern, size_t size);

}  // namespace kcheck::emulator::api
