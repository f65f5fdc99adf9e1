// The commands that read, write, copy, fill and map buffers and images.
#include "devices/emulator/api/maps.h"
#include "devices/emulator/api/platform.h"
#include "devices/emulator/builtins/pixels.h"
#include "devices/emulator/host/report.h"

namespace kcheck::emulator::api {
namespace {

void RequireWholeRows(const Box& box) {
  Require(box.slice_pitch % box.row_pitch == 0, CL_INVALID_VALUE,
          "the slice pitch {} is no multiple of the row pitch {}", box.slice_pitch, box.row_pitch);
}

Box HostRectangle(const void* host, const size_t* origin, const Box& like, size_t row, size_t slice) {
  Box box = HostBox(host, origin, like.extent, row, slice);
  RequireWholeRows(box);
  return box;
}

class Transfer : public Command {
 public:
  using Command::Command;

  Box Range(cl_mem buffer, size_t offset, size_t size) const {
    return BufferRange(Own<MemoryObject>(buffer), offset, size);
  }
  Box Rectangle(cl_mem buffer, const size_t* origin, const size_t* region, size_t row, size_t slice) const {
    auto object = Own<MemoryObject>(buffer);
    Require(region != nullptr, CL_INVALID_VALUE);
    Box box = BufferBox(std::move(object), origin, {region[0], region[1], region[2]}, row, slice);
    RequireWholeRows(box);
    return box;
  }
  // OpenCL 3.0 allows a transfer of no bytes, and a fill of none was always allowed.
  bool IsEmpty(cl_mem buffer, size_t offset, size_t size, int since = 300) const {
    if (size != 0 || Board::Get().version() < since) return false;
    const size_t most = Own<MemoryObject>(buffer)->size;
    Require(offset <= most, CL_INVALID_VALUE, "it starts at byte {} of a buffer of {}", offset, most);
    return true;
  }
  Box Pixels(cl_mem image, const size_t* origin, const size_t* region) const {
    return ImageBox(Own<MemoryObject>(image), origin, region);
  }
  // The buffer's side of a copy to or from `pixels`.
  Box Packed(cl_mem buffer, size_t offset, const Box& pixels) const {
    return BufferBox(Own<MemoryObject>(buffer), Extent{offset, 0, 0}.data(), pixels.extent, 0, 0);
  }

  void Copy(const Box& from, const Box& to, cl_bool blocking = CL_FALSE) {
    if (!to.object) from.object->RequireHostAccess(true, false);
    if (!from.object) to.object->RequireHostAccess(false, true);
    Require(!Overlap(from, to), CL_MEM_COPY_OVERLAP, "its source and its target overlap");
    Submit([=, command = order()] { CopyBox(from, to, command, blocking != CL_FALSE); }, blocking);
  }

  void Fill(const Box& box, std::string pattern) {
    Submit([box, pattern = std::move(pattern), command = order()] { FillBox(box, pattern, command); });
  }
};

Box HostLike(const Box& box, const void* host, size_t row_pitch = 0, size_t slice_pitch = 0) {
  return HostBox(host, kOrigin.data(), box.extent, row_pitch, slice_pitch);
}

bool HasSlices(const ImageLayout& image) {
  return image.type == CL_MEM_OBJECT_IMAGE3D || image.type == CL_MEM_OBJECT_IMAGE1D_ARRAY ||
         image.type == CL_MEM_OBJECT_IMAGE2D_ARRAY;
}

Box HostPixels(const Box& pixels, const void* host, size_t row_pitch, size_t slice_pitch) {
  const bool sliced = HasSlices(pixels.object->image);
  // Most drivers ignore it.
  if (!sliced && slice_pitch != 0)
    ReportMisusedCall(fmt::format("{} gives a slice pitch for an image without slices", ApiCall::Function()),
                      Status::kRisk);
  return HostLike(pixels, host, row_pitch, sliced ? slice_pitch : 0);
}

}  // namespace

extern "C" {

cl_int clEnqueueReadBuffer(cl_command_queue queue, cl_mem buffer, cl_bool blocking, size_t offset,
                           size_t size, void* host, cl_uint count, const cl_event* needs, cl_event* event) {
  return Call([&] {
    Transfer transfer(queue, CL_COMMAND_READ_BUFFER, count, needs, event);
    if (transfer.IsEmpty(buffer, offset, size)) return transfer.Submit({}, blocking);
    const Box box = transfer.Range(buffer, offset, size);
    transfer.Copy(box, HostLike(box, host), blocking);
  });
}

cl_int clEnqueueWriteBuffer(cl_command_queue queue, cl_mem buffer, cl_bool blocking, size_t offset,
                            size_t size, const void* host, cl_uint count, const cl_event* needs,
                            cl_event* event) {
  return Call([&] {
    Transfer transfer(queue, CL_COMMAND_WRITE_BUFFER, count, needs, event);
    if (transfer.IsEmpty(buffer, offset, size)) return transfer.Submit({}, blocking);
    const Box box = transfer.Range(buffer, offset, size);
    transfer.Copy(HostLike(box, host), box, blocking);
  });
}

cl_int clEnqueueCopyBuffer(cl_command_queue queue, cl_mem from, cl_mem to, size_t from_offset,
                           size_t to_offset, size_t size, cl_uint count, const cl_event* needs,
                           cl_event* event) {
  return Call([&] {
    Transfer transfer(queue, CL_COMMAND_COPY_BUFFER, count, needs, event);
    if (transfer.IsEmpty(from, from_offset, size) && transfer.IsEmpty(to, to_offset, size))
      return transfer.Submit({});
    transfer.Copy(transfer.Range(from, from_offset, size), transfer.Range(to, to_offset, size));
  });
}

cl_int clEnqueueReadBufferRect(cl_command_queue queue, cl_mem buffer, cl_bool blocking, const size_t* origin,
                               const size_t* host_origin, const size_t* region, size_t row, size_t slice,
                               size_t host_row, size_t host_slice, void* host, cl_uint count,
                               const cl_event* needs, cl_event* event) {
  return Call([&] {
    Transfer transfer(queue, CL_COMMAND_READ_BUFFER_RECT, count, needs, event);
    const Box box = transfer.Rectangle(buffer, origin, region, row, slice);
    transfer.Copy(box, HostRectangle(host, host_origin, box, host_row, host_slice), blocking);
  });
}

cl_int clEnqueueWriteBufferRect(cl_command_queue queue, cl_mem buffer, cl_bool blocking, const size_t* origin,
                                const size_t* host_origin, const size_t* region, size_t row, size_t slice,
                                size_t host_row, size_t host_slice, const void* host, cl_uint count,
                                const cl_event* needs, cl_event* event) {
  return Call([&] {
    Transfer transfer(queue, CL_COMMAND_WRITE_BUFFER_RECT, count, needs, event);
    const Box box = transfer.Rectangle(buffer, origin, region, row, slice);
    transfer.Copy(HostRectangle(host, host_origin, box, host_row, host_slice), box, blocking);
  });
}

cl_int clEnqueueCopyBufferRect(cl_command_queue queue, cl_mem from, cl_mem to, const size_t* from_origin,
                               const size_t* to_origin, const size_t* region, size_t from_row,
                               size_t from_slice, size_t to_row, size_t to_slice, cl_uint count,
                               const cl_event* needs, cl_event* event) {
  return Call([&] {
    Transfer transfer(queue, CL_COMMAND_COPY_BUFFER_RECT, count, needs, event);
    const Box source = transfer.Rectangle(from, from_origin, region, from_row, from_slice);
    const Box target = transfer.Rectangle(to, to_origin, region, to_row, to_slice);
    Require(from != to || (source.row_pitch == target.row_pitch && source.slice_pitch == target.slice_pitch),
            CL_INVALID_VALUE, "a copy within one buffer has two different pitches");
    transfer.Copy(source, target);
  });
}

cl_int clEnqueueFillBuffer(cl_command_queue queue, cl_mem buffer, const void* pattern, size_t pattern_size,
                           size_t offset, size_t size, cl_uint count, const cl_event* needs,
                           cl_event* event) {
  return Call([&] {
    Transfer transfer(queue, CL_COMMAND_FILL_BUFFER, count, needs, event);
    transfer.Own<MemoryObject>(buffer);
    RequirePattern(pattern, pattern_size, offset, size);
    if (transfer.IsEmpty(buffer, offset, size, /*since=*/0)) return transfer.Submit({});
    transfer.Fill(transfer.Range(buffer, offset, size), {static_cast<const char*>(pattern), pattern_size});
  });
}

cl_int clEnqueueReadImage(cl_command_queue queue, cl_mem image, cl_bool blocking, const size_t* origin,
                          const size_t* region, size_t row, size_t slice, void* host, cl_uint count,
                          const cl_event* needs, cl_event* event) {
  return Call([&] {
    Transfer transfer(queue, CL_COMMAND_READ_IMAGE, count, needs, event);
    const Box box = transfer.Pixels(image, origin, region);
    transfer.Copy(box, HostPixels(box, host, row, slice), blocking);
  });
}

cl_int clEnqueueWriteImage(cl_command_queue queue, cl_mem image, cl_bool blocking, const size_t* origin,
                           const size_t* region, size_t row, size_t slice, const void* host, cl_uint count,
                           const cl_event* needs, cl_event* event) {
  return Call([&] {
    Transfer transfer(queue, CL_COMMAND_WRITE_IMAGE, count, needs, event);
    const Box box = transfer.Pixels(image, origin, region);
    transfer.Copy(HostPixels(box, host, row, slice), box, blocking);
  });
}

cl_int clEnqueueCopyImage(cl_command_queue queue, cl_mem from, cl_mem to, const size_t* from_origin,
                          const size_t* to_origin, const size_t* region, cl_uint count, const cl_event* needs,
                          cl_event* event) {
  return Call([&] {
    Transfer transfer(queue, CL_COMMAND_COPY_IMAGE, count, needs, event);
    Box source = transfer.Pixels(from, from_origin, region), target = transfer.Pixels(to, to_origin, region);
    const ImageLayout &a = source.object->image, &b = target.object->image;
    Require(a.channel_order == b.channel_order && a.channel_type == b.channel_type, CL_IMAGE_FORMAT_MISMATCH,
            "the two images have different formats");
    transfer.Copy(source, target);
  });
}

cl_int clEnqueueCopyImageToBuffer(cl_command_queue queue, cl_mem image, cl_mem buffer, const size_t* origin,
                                  const size_t* region, size_t offset, cl_uint count, const cl_event* needs,
                                  cl_event* event) {
  return Call([&] {
    Transfer transfer(queue, CL_COMMAND_COPY_IMAGE_TO_BUFFER, count, needs, event);
    const Box box = transfer.Pixels(image, origin, region);
    transfer.Copy(box, transfer.Packed(buffer, offset, box));
  });
}

cl_int clEnqueueCopyBufferToImage(cl_command_queue queue, cl_mem buffer, cl_mem image, size_t offset,
                                  const size_t* origin, const size_t* region, cl_uint count,
                                  const cl_event* needs, cl_event* event) {
  return Call([&] {
    Transfer transfer(queue, CL_COMMAND_COPY_BUFFER_TO_IMAGE, count, needs, event);
    const Box box = transfer.Pixels(image, origin, region);
    transfer.Copy(transfer.Packed(buffer, offset, box), box);
  });
}

cl_int clEnqueueFillImage(cl_command_queue queue, cl_mem image, const void* colour, const size_t* origin,
                          const size_t* region, cl_uint count, const cl_event* needs, cl_event* event) {
  return Call([&] {
    Transfer transfer(queue, CL_COMMAND_FILL_IMAGE, count, needs, event);
    const Box box = transfer.Pixels(image, origin, region);
    Require(colour != nullptr, CL_INVALID_VALUE);
    const ImageLayout& layout = box.object->image;
    builtins::Colour given{};
    std::memcpy(given.data(), colour, layout.channel_order == CL_DEPTH ? sizeof(float) : sizeof given);
    const builtins::Colour pixel = builtins::EncodePixel(layout, given);
    transfer.Fill(box, {reinterpret_cast<const char*>(pixel.data()), layout.pixel_bytes});
  });
}

void* clEnqueueMapBuffer(cl_command_queue queue, cl_mem buffer, cl_bool blocking, cl_map_flags flags,
                         size_t offset, size_t size, cl_uint count, const cl_event* needs, cl_event* event,
                         cl_int* code) {
  return Create(code, [&] {
    Transfer transfer(queue, CL_COMMAND_MAP_BUFFER, count, needs, event);
    return static_cast<void*>(Map(transfer, transfer.Range(buffer, offset, size), flags, blocking).start);
  });
}

void* clEnqueueMapImage(cl_command_queue queue, cl_mem image, cl_bool blocking, cl_map_flags flags,
                        const size_t* origin, const size_t* region, size_t* row, size_t* slice, cl_uint count,
                        const cl_event* needs, cl_event* event, cl_int* code) {
  return Create(code, [&] {
    Transfer transfer(queue, CL_COMMAND_MAP_IMAGE, count, needs, event);
    const Box box = transfer.Pixels(image, origin, region);
    const bool sliced = HasSlices(box.object->image);
    Require(row != nullptr && (slice != nullptr || !sliced), CL_INVALID_VALUE,
            "it has nowhere to put a pitch");
    const Rows host = Map(transfer, box, flags, blocking);
    *row = host.row_pitch;
    if (slice != nullptr) *slice = sliced ? host.slice_pitch : 0;
    return static_cast<void*>(host.start);
  });
}

cl_int clEnqueueUnmapMemObject(cl_command_queue queue, cl_mem handle, void* mapped, cl_uint count,
                               const cl_event* needs, cl_event* event) {
  return Call([&] {
    Command command(queue, CL_COMMAND_UNMAP_MEM_OBJECT, count, needs, event);
    const auto object = command.Own<MemoryObject>(handle);
    Unmap(command, {{}, object->memory, object}, mapped);
  });
}

cl_int clEnqueueMigrateMemObjects(cl_command_queue queue, cl_uint object_count, const cl_mem* objects,
                                  cl_mem_migration_flags flags, cl_uint count, const cl_event* needs,
                                  cl_event* event) {
  return Call([&] {
    Command command(queue, CL_COMMAND_MIGRATE_MEM_OBJECTS, count, needs, event);
    Require(object_count > 0 && objects != nullptr &&
                flags <= (CL_MIGRATE_MEM_OBJECT_HOST | CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED),
            CL_INVALID_VALUE);
    for (cl_uint i = 0; i < object_count; ++i) command.Own<MemoryObject>(objects[i]);
    command.Submit({});
  });
}

}  // extern "C"

}  // namespace kcheck::emulator::api
