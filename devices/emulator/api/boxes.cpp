#include "devices/emulator/api/boxes.h"

#include <bit>

#include "core/portable/emulator_link.h"

namespace kcheck::emulator::api {
namespace {

// With no start yet; `offset` receives that of `origin`.
Box Shaped(const size_t* origin, const Extent& extent, size_t row_pitch, size_t slice_pitch, size_t& offset) {
  Require(origin != nullptr && extent[0] > 0 && extent[1] > 0 && extent[2] > 0, CL_INVALID_VALUE);
  if (row_pitch == 0) row_pitch = extent[0];
  const size_t tightest = Times(row_pitch, extent[1]);
  if (slice_pitch == 0) slice_pitch = tightest;
  Require(row_pitch >= extent[0] && slice_pitch >= tightest, CL_INVALID_VALUE);
  offset = Plus(origin[0], Plus(Times(origin[1], row_pitch), Times(origin[2], slice_pitch)));
  return {nullptr, nullptr, extent, row_pitch, slice_pitch};
}

std::byte* Row(const Box& box, size_t row) {
  return box.start + row / box.extent[1] * box.slice_pitch + row % box.extent[1] * box.row_pitch;
}

size_t Rows(const Box& box) { return box.extent[1] * box.extent[2]; }

size_t InMemory(const Box& box, const std::byte* row) { return row - box.object->memory->data(); }

}  // namespace

size_t Box::span() const {
  return Plus(extent[0], Plus(Times(extent[1] - 1, row_pitch), Times(extent[2] - 1, slice_pitch)));
}

Box BufferBox(std::shared_ptr<MemoryObject> buffer, const size_t* origin, const Extent& extent,
              size_t row_pitch, size_t slice_pitch) {
  Require(buffer->is_buffer(), CL_INVALID_MEM_OBJECT);
  size_t offset = 0;
  Box box = Shaped(origin, extent, row_pitch, slice_pitch, offset);
  Require(Plus(offset, box.span()) <= buffer->size, CL_INVALID_VALUE);
  box.start = buffer->data() + offset;
  box.object = std::move(buffer);
  return box;
}

Box BufferRange(std::shared_ptr<MemoryObject> buffer, size_t offset, size_t size) {
  return BufferBox(std::move(buffer), Extent{offset, 0, 0}.data(), {size, 1, 1}, 0, 0);
}

Box HostBox(const void* host, const size_t* origin, const Extent& extent, size_t row_pitch,
            size_t slice_pitch) {
  Require(host != nullptr, CL_INVALID_VALUE);
  size_t offset = 0;
  Box box = Shaped(origin, extent, row_pitch, slice_pitch, offset);
  box.start = static_cast<std::byte*>(const_cast<void*>(host)) + offset;
  return box;
}

Box ImageBox(std::shared_ptr<MemoryObject> image, const size_t* origin, const size_t* region) {
  Require(!image->is_buffer(), CL_INVALID_MEM_OBJECT);
  Require(origin != nullptr && region != nullptr, CL_INVALID_VALUE);
  const ImageLayout& layout = image->image;
  Extent from = {origin[0], origin[1], origin[2]}, extent = {region[0], region[1], region[2]};
  if (layout.type == CL_MEM_OBJECT_IMAGE1D_ARRAY) {
    std::swap(from[1], from[2]);
    std::swap(extent[1], extent[2]);
  }
  const Extent whole = {layout.size[0], layout.size[1], layout.size[2] * layout.layers};
  for (size_t axis = 0; axis < whole.size(); ++axis)
    Require(Plus(from[axis], extent[axis]) <= whole[axis], CL_INVALID_VALUE);
  from[0] *= layout.pixel_bytes;
  extent[0] *= layout.pixel_bytes;
  size_t offset = 0;
  Box box = Shaped(from.data(), extent, layout.row_pitch, layout.slice_pitch, offset);
  box.start = image->data() + offset;
  box.object = std::move(image);
  return box;
}

bool Overlap(const Box& a, const Box& b) {
  if (a.object->memory != b.object->memory) return false;
  // Each box's rows rise through memory, so the two lists are merged.
  for (size_t i = 0, j = 0; i < Rows(a) && j < Rows(b);) {
    if (Row(a, i) + a.extent[0] <= Row(b, j)) {
      ++i;
    } else if (Row(b, j) + b.extent[0] <= Row(a, i)) {
      ++j;
    } else {
      return true;
    }
  }
  return false;
}

void CopyBox(const Box& from, const Box& to) {
  const bool tracked = from.object && to.object;
  for (size_t row = 0; row < Rows(to); ++row) {
    if (tracked) {
      to.object->memory->CopyFrom(*from.object->memory, InMemory(from, Row(from, row)),
                                  InMemory(to, Row(to, row)), to.extent[0]);
    } else {
      std::memmove(Row(to, row), Row(from, row), to.extent[0]);
    }
  }
  if (!tracked) MarkBoxSet(to);
  if (!to.object) ReportUnsetIn(from);
}

void FillBox(const Box& box, std::string_view pattern) {
  std::memcpy(box.start, pattern.data(), pattern.size());
  for (size_t done = pattern.size(); done < box.extent[0]; done *= 2)
    std::memcpy(box.start + done, box.start, std::min(done, box.extent[0] - done));
  for (size_t row = 1; row < Rows(box); ++row) std::memcpy(Row(box, row), box.start, box.extent[0]);
  MarkBoxSet(box);
}

void MarkBoxSet(const Box& box) {
  if (box.object && (box.object->flags & KC_MEM_POISONED) != 0) return box.object->memory->MarkAllUnset();
  for (size_t row = 0; box.object && row < Rows(box); ++row)
    box.object->memory->MarkSet(InMemory(box, Row(box, row)), box.extent[0]);
}

void ReportUnsetIn(const Box& box) {
  if (!box.object || (box.object->flags & KC_MEM_SCRATCH) != 0) return;
  for (size_t row = 0; row < Rows(box); ++row) {
    for (const auto& store : box.object->memory->UnsetStoresIn(InMemory(box, Row(box, row)), box.extent[0]))
      store->Report();
  }
}

bool IsPattern(const void* pattern, size_t size) {
  return pattern != nullptr && std::has_single_bit(size) && size <= sizeof(cl_long16);
}

}  // namespace kcheck::emulator::api
