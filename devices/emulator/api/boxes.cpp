#include "devices/emulator/api/boxes.h"

#include <bit>

#include "core/portable/emulator_link.h"
#include "devices/emulator/host/loans.h"

namespace kcheck::emulator::api {
namespace {

// With no start yet; `offset` receives that of `origin`.
Box Shaped(const size_t* origin, const Extent& extent, size_t row_pitch, size_t slice_pitch, size_t& offset) {
  Require(origin != nullptr && extent[0] > 0 && extent[1] > 0 && extent[2] > 0, CL_INVALID_VALUE,
          "it has no origin, or a size of 0");
  if (row_pitch == 0) row_pitch = extent[0];
  const size_t tightest = Times(row_pitch, extent[1]);
  if (slice_pitch == 0) slice_pitch = tightest;
  Require(row_pitch >= extent[0] && slice_pitch >= tightest, CL_INVALID_VALUE,
          "the pitches {} and {} are too small for {} rows of {} bytes", row_pitch, slice_pitch, extent[1],
          extent[0]);
  offset = Plus(origin[0], Plus(Times(origin[1], row_pitch), Times(origin[2], slice_pitch)));
  return {{nullptr, extent, row_pitch, slice_pitch}};
}

size_t SpanOf(const Box& box) {
  return Plus(box.extent[0],
              Plus(Times(box.extent[1] - 1, box.row_pitch), Times(box.extent[2] - 1, box.slice_pitch)));
}

Box Placed(Box box, std::shared_ptr<MemoryObject> object, size_t offset) {
  box.start = object->data() + offset;
  box.memory = object->memory;
  box.object = std::move(object);
  return box;
}

size_t InMemory(const Box& box, size_t row) { return box.Row(row) - box.memory->data(); }

void MarkBoxSet(const Box& box) {
  if (box.Has(KC_MEM_POISONED)) return box.memory->MarkAllUninitialized();
  for (size_t row = 0; box.memory && row < box.count(); ++row)
    box.memory->MarkInitialized(InMemory(box, row), box.extent[0]);
}

void PoisonUntouched(const Box& box, size_t row, std::byte* host) {
  const size_t offset = InMemory(box, row), size = box.extent[0];
  if (box.memory->IsInitialized(offset, size)) return;
  for (size_t at = 0; at < size; ++at) {
    const size_t first = at;
    while (at < size && box.memory->IsUntouched(offset + at)) ++at;
    if (at != first) Poison(host + first, at - first);
  }
}

}  // namespace

Box BufferBox(std::shared_ptr<MemoryObject> buffer, const size_t* origin, const Extent& extent,
              size_t row_pitch, size_t slice_pitch) {
  Require(buffer->is_buffer(), CL_INVALID_MEM_OBJECT, "it is an image, and no buffer");
  size_t offset = 0;
  const Box box = Shaped(origin, extent, row_pitch, slice_pitch, offset);
  const size_t end = Plus(offset, SpanOf(box));
  Require(end <= buffer->size, CL_INVALID_VALUE, "it reaches to byte {} of a buffer of {}", end,
          buffer->size);
  return Placed(box, std::move(buffer), offset);
}

Box BufferRange(std::shared_ptr<MemoryObject> buffer, size_t offset, size_t size) {
  return BufferBox(std::move(buffer), Extent{offset, 0, 0}.data(), {size, 1, 1}, 0, 0);
}

Box HostBox(const void* host, const size_t* origin, const Extent& extent, size_t row_pitch,
            size_t slice_pitch) {
  Require(host != nullptr, CL_INVALID_VALUE, "the host's pointer is null");
  size_t offset = 0;
  Box box = Shaped(origin, extent, row_pitch, slice_pitch, offset);
  box.start = static_cast<std::byte*>(const_cast<void*>(host)) + offset;
  return box;
}

Box ImageBox(std::shared_ptr<MemoryObject> image, const size_t* origin, const size_t* region) {
  Require(!image->is_buffer(), CL_INVALID_MEM_OBJECT, "it is a buffer, and no image");
  Require(origin != nullptr && region != nullptr, CL_INVALID_VALUE);
  const ImageLayout& layout = image->image;
  Extent from = {origin[0], origin[1], origin[2]}, extent = {region[0], region[1], region[2]};
  if (layout.type == CL_MEM_OBJECT_IMAGE1D_ARRAY) {
    std::swap(from[1], from[2]);
    std::swap(extent[1], extent[2]);
  }
  const Extent whole = {layout.size[0], layout.size[1], layout.size[2] * layout.layers};
  for (size_t axis = 0; axis < whole.size(); ++axis)
    Require(Plus(from[axis], extent[axis]) <= whole[axis], CL_INVALID_VALUE,
            "it reaches to {} on axis {} of an image of {}", from[axis] + extent[axis], axis, whole[axis]);
  from[0] *= layout.pixel_bytes;
  extent[0] *= layout.pixel_bytes;
  size_t offset = 0;
  const Box box = Shaped(from.data(), extent, layout.row_pitch, layout.slice_pitch, offset);
  return Placed(box, std::move(image), offset);
}

bool Overlap(const Box& a, const Box& b) {
  return a.memory == b.memory && a.Bytes().FirstInCommon(b.Bytes());
}

void NoteAccess(const Box& box, bool writes, const Order& command) {
  if (command->site == nullptr) return;
  const HostLock lock;
  if (!box.memory) return NoteHostAccess(box, writes, command);
  box.memory->Prepare(command);
  box.memory->Note({command, box.Bytes(box.memory->data()), writes});
}

void CopyToHost(const Box& from, const Rows& host) {
  host.CopyFrom(from);
  for (size_t row = 0; !from.Has(KC_MEM_SCRATCH) && row < from.count(); ++row)
    from.memory->ReportRead(InMemory(from, row), from.extent[0]);
  // kcheck's own reads want the very bytes.
  for (size_t row = 0; ApiCall::IsChecked() && !from.Has(KC_MEM_POISONED) && row < from.count(); ++row)
    PoisonUntouched(from, row, host.Row(row));
}

void CopyFromHost(const Rows& host, const Box& to) {
  to.CopyFrom(host);
  MarkBoxSet(to);
}

void CopyBox(const Box& from, const Box& to, const Order& command, bool blocking) {
  const HostLock lock;
  NoteAccess(from, false, command);
  NoteAccess(to, true, command);
  if (from.memory && to.memory) {
    for (size_t row = 0; row < to.count(); ++row)
      to.memory->CopyFrom(*from.memory, InMemory(from, row), InMemory(to, row), to.extent[0]);
    return;
  }
  from.memory ? CopyToHost(from, to) : CopyFromHost(from, to);
  const bool borrows = !blocking && command->site != nullptr;
  if (borrows && !from.memory) LendSource(from, command);
  // A transfer between a buffer and its own host memory brings the two into step.
  const auto accept = [device = std::weak_ptr(from.memory ? from.memory : to.memory),
                       host = Rows(from.memory ? to : from)] {
    if (const auto alive = device.lock()) alive->Accept(host);
  };
  borrows && !to.memory ? LendTarget(to, command, accept) : accept();
}

void FillBox(const Box& box, std::string_view pattern, const Order& command) {
  NoteAccess(box, true, command);
  std::memcpy(box.start, pattern.data(), pattern.size());
  for (size_t done = pattern.size(); done < box.extent[0]; done *= 2)
    std::memcpy(box.start + done, box.start, std::min(done, box.extent[0] - done));
  for (size_t row = 1; row < box.count(); ++row) std::memcpy(box.Row(row), box.start, box.extent[0]);
  MarkBoxSet(box);
}

void RequirePattern(const void* pattern, size_t pattern_size, size_t offset, size_t size) {
  Require(pattern != nullptr && std::has_single_bit(pattern_size) && pattern_size <= sizeof(cl_long16),
          CL_INVALID_VALUE, "the pattern is null, or its {} bytes are no power of two up to 128",
          pattern_size);
  Require(offset % pattern_size == 0 && size % pattern_size == 0, CL_INVALID_VALUE,
          "the start or the size {} is no multiple of the pattern's {} bytes", size, pattern_size);
}

}  // namespace kcheck::emulator::api
