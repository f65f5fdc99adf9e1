#include "devices/emulator/api/maps.h"

#include <algorithm>
#include <numeric>

#include "devices/emulator/host/loans.h"
#include "devices/emulator/host/unmapped.h"

namespace kcheck::emulator::api {
namespace {

// A multiple of every pixel's size, and what Mali and Adreno GPUs align rows to.
constexpr size_t kRowAlignment = 64;

Rows RoomFor(const Box& box, Mapping& mapping) {
  Rows host = box;
  if (std::byte* own = box.memory->host_data()) {
    host.start = own + box.offset();
    return host;
  }
  if (!box.object->is_buffer()) {
    const size_t step = std::lcm<size_t>(kRowAlignment, box.object->image.pixel_bytes);
    host.row_pitch = box.extent[1] > 1 ? (box.extent[0] / step + 1) * step : box.row_pitch;
    host.slice_pitch = box.extent[1] > 1 ? host.row_pitch * box.extent[1] : box.slice_pitch;
  }
  // Programs copy whole pitches, and count on the buffer's alignment.
  const size_t skip = box.offset() % sizeof(cl_long16);
  mapping.pages = Pages(skip + host.slice_pitch * host.extent[2]);
  host.start = mapping.pages.data() + skip;
  return host;
}

void RunMap(const Box& box, const std::shared_ptr<Mapping>& mapping, const Order& command, bool blocking) {
  const HostLock lock;
  if (mapping->reads) NoteAccess(box, false, command);
  if (mapping->writes) NoteAccess(box, true, command);
  box.memory->mappings.push_back(mapping);
  if (box.memory->shared() || !box.memory->has_host_data()) return;
  if (command->site != nullptr) NoteHostAccess(mapping->host, true, command);
  // Such memory may be the program's constants, which cannot be written.
  const bool is_there = box.Has(CL_MEM_USE_HOST_PTR) && box.Has(CL_MEM_READ_ONLY) && !mapping->writes &&
                        mapping->host.Hash() == box.Hash();
  if (!is_there) mapping->reads ? CopyToHost(box, mapping->host) : Poison(mapping->host);
  if (!mapping->writes) mapping->hash = mapping->host.Hash();
  const auto accept = [memory = box.memory, mapping] { memory->Accept(mapping->host); };
  if (blocking || is_there || !mapping->reads || command->site == nullptr) return accept();
  LendTarget(mapping->host, command, accept);
}

// Words that still hold poison were not written.
void KeepPoisonUninitialized(const Rows& host, const Box& box) {
  for (size_t row = 0; row < host.count(); ++row) {
    const std::byte *const start = host.Row(row), *const end = start + host.extent[0];
    for (const std::byte* at = start + -reinterpret_cast<uintptr_t>(start) % sizeof kHostPoison; at < end;) {
      const std::byte* const first = at;
      while (at + sizeof kHostPoison <= end && std::memcmp(at, &kHostPoison, sizeof kHostPoison) == 0)
        at += sizeof kHostPoison;
      if (at != first)
        box.memory->MarkUninitialized(box.Row(row) - box.memory->data() + (first - start), at - first);
      at += sizeof kHostPoison;
    }
  }
}

void RunUnmap(const Box& box, const std::shared_ptr<Mapping>& mapping, const Order& command) {
  const HostLock lock;
  if (box.memory->mappings.remove(mapping) == 0) return;  // The map has failed.
  if (command->site != nullptr)
    box.memory->Note({command, mapping->bytes, mapping->writes}, /*is_unmap=*/true);
  if (box.memory->shared() || !box.memory->has_host_data()) return;
  if (command->site != nullptr) NoteHostAccess(mapping->host, false, command);
  if (mapping->writes) {
    CopyFromHost(mapping->host, box);
    KeepPoisonUninitialized(mapping->host, box);
  }
  box.memory->Accept(mapping->host);
  CheckUnmapped(*mapping, command->site);
}

}  // namespace

Rows Map(Command& command, const Box& box, cl_map_flags flags, cl_bool blocking) {
  Require(flags <= CL_MAP_WRITE_INVALIDATE_REGION, CL_INVALID_VALUE, "the flags {:#x} do not go together",
          flags);
  if (box.object) box.object->RequireHostAccess((flags & CL_MAP_READ) != 0, flags > CL_MAP_READ);
  const auto mapping = std::make_shared<Mapping>(Mapping{.device = box,
                                                         .reads = flags != CL_MAP_WRITE_INVALIDATE_REGION,
                                                         .writes = flags != CL_MAP_READ,
                                                         .object = box.object.get(),
                                                         .site = command.order()->site,
                                                         .bytes = box.Bytes(box.memory->data())});
  mapping->host = RoomFor(box, *mapping);
  {
    const HostLock lock;
    for (const std::shared_ptr<Mapping>& other : box.memory->handed_out) {
      Require(
          !box.object || !mapping->writes || !other->writes || !other->bytes.FirstInCommon(mapping->bytes),
          CL_INVALID_OPERATION, "bytes {} to {} are mapped for writing already", other->bytes.begin(),
          other->bytes.end());
    }
    box.memory->handed_out.push_back(mapping);
  }
  command.Submit([=, order = command.order()] { RunMap(box, mapping, order, blocking != CL_FALSE); },
                 blocking);
  return mapping->host;
}

void Unmap(Command& command, const Box& whole, const void* mapped) {
  std::shared_ptr<Mapping> mapping;
  {
    const HostLock lock;
    auto& all = whole.memory->handed_out;
    const auto found = std::ranges::find_if(all, [&](const auto& each) {
      return each->host.start == mapped && each->object == whole.object.get();
    });
    Require(found != all.end(), CL_INVALID_VALUE,
            "the pointer is from no map of this memory, or was unmapped before");
    mapping = *found;
    all.erase(found);
  }
  command.Submit([box = Box{mapping->device, whole.memory, whole.object}, mapping, order = command.order()] {
    RunUnmap(box, mapping, order);
  });
}

cl_uint MapCount(const MemoryObject& object) {
  const HostLock lock;
  return std::ranges::count(object.memory->handed_out, &object, &Mapping::object);
}

}  // namespace kcheck::emulator::api
