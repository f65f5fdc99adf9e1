// Packs tensors into half, NHWC and images, and defines the macros that reach into each form.
#include "kernels/storage.h"

#include <fmt/core.h>

#include <algorithm>

namespace kcheck::kernels {
namespace {

// A vector is all channels, as a bias is.
struct Planes {
  explicit Planes(const Shape& shape)
      : batch(shape.size() < 2 ? 1 : shape[0]),
        channels(shape.empty() ? 1 : shape[shape.size() < 2 ? 0 : 1]),
        size(Extent(shape, 2)),
        width(shape.size() < 3 ? 1 : shape.back()) {}

  int64_t batch;
  int64_t channels;
  int64_t size;
  int64_t width;
};

bool HasOnlyFloats(const Operation& operation) {
  return !operation.inputs.empty() &&
         std::all_of(operation.inputs.begin(), operation.inputs.end(), [](const TensorType& input) {
           return input.element == ElementType::kFloat && input.count() > 0;
         });
}

bool IsPacked(Program& program) {
  return program.method().half_storage || program.KnobIs("LAYOUT", "nhwc") ||
         program.KnobIs("LAYOUT", "image");
}

void DefineBufferAccess(Program& program, const Buffer& buffer, const Planes& planes, bool channels_last) {
  const std::string prefix = MacroPrefix(buffer.name);
  const std::string index = prefix + "_INDEX(n, c, s)";
  program.Define(index, channels_last
                            ? fmt::format("(((n) * {} + (s)) * {} + (c))", planes.size, planes.channels)
                            : fmt::format("(((n) * {} + (c)) * {} + (s))", planes.channels, planes.size));
  if (buffer.role != Role::kOut) program.Define(prefix + "_AT(n, c, s)", program.Load(buffer, index));
  if (buffer.role != Role::kIn) {
    program.Define(prefix + "_PUT(n, c, s, values)", Program::Store(buffer, index, "(values)[0]"));
    program.Define(prefix + "_LANES", 1);
  }
  const bool plain = !channels_last && buffer.type.element != ElementType::kHalf;
  program.Define(prefix + "_PLAIN", int64_t{plain});
}

// A texel holds four channels; the blocks of four lie side by side, and the batch is stacked, as in MACE.
void DefineImageAccess(Program& program, const std::string& name, const Planes& planes) {
  const std::string prefix = MacroPrefix(name);
  const std::string texel = prefix + "_TEXEL(n, c, s)";
  program.Define(texel, fmt::format("(int2)((c) / 4 * {0} + (s) % {0}, (n) * {1} + (s) / {0})", planes.width,
                                    planes.size / planes.width));
  program.Define(prefix + "_AT(n, c, s)", fmt::format("read_lane({}, {}, (c) % 4)", name, texel));
  program.Define(prefix + "_PUT(n, c, s, values)", fmt::format("write_texel({}, {}, values)", name, texel));
  program.Define(prefix + "_LANES", 4);
  program.Define(prefix + "_PLAIN", int64_t{0});
}

// Declares the scratch form of a tensor, and gives the kernel that moves data in or out of it.
Kernel DeclarePacked(Program& program, const std::string& name, const TensorType& type) {
  const Planes planes(type.shape);
  const std::string prefix = MacroPrefix(name);
  Buffer packed{name, Role::kScratch, type};
  if (program.method().half_storage) packed.type.element = ElementType::kHalf;
  const int64_t blocks = CeilDiv(planes.channels, StoredLanes(program));
  if (program.KnobIs("LAYOUT", "image")) {
    packed.image.emplace();
    packed.type.shape = {planes.batch * planes.size / planes.width, blocks * planes.width, 4};
    DefineImageAccess(program, name, planes);
    program.IncludeOnce(program.method().half_storage ? "storage.cl:half_texels" : "storage.cl:float_texels");
    program.IncludeOnce("storage.cl:read_lane");
  } else {
    const bool channels_last = program.KnobIs("LAYOUT", "nhwc");
    if (channels_last && type.shape.size() > 2) {
      std::rotate(packed.type.shape.begin() + 1, packed.type.shape.begin() + 2, packed.type.shape.end());
    }
    DefineBufferAccess(program, packed, planes, channels_last);
  }
  program.Define(prefix + "_LOAD(i)",
                 fmt::format("{0}_AT((i) / {1}, (i) / {2} % {3}, (i) % {2})", prefix,
                             planes.channels * planes.size, planes.size, planes.channels));
  program.Declare(packed, false);
  return {.items = {planes.batch * blocks * planes.size},
          .group = {program.Knob("WG_X")},
          .words = {{"NAME", name},
                    {"T", prefix},
                    {"BATCH", planes.batch},
                    {"CHANNELS", planes.channels},
                    {"BLOCKS", blocks},
                    {"SIZE", planes.size}}};
}

void DeclarePlain(Program& program, const Buffer& buffer) {
  program.Declare(buffer);
  DefineBufferAccess(program, buffer, Planes(buffer.type.shape), false);
}

}  // namespace

void AddPrecisionKnob(ScheduleSpace& space, const Operation& operation) {
  if (HasOnlyFloats(operation)) AddKnob(space, "PRECISION", {"float", "half_storage", "half"}, "float");
}

bool AddLayoutKnob(ScheduleSpace& space, const Operation& operation) {
  if (!HasOnlyFloats(operation) || operation.inputs[0].shape.size() < 3) return false;
  AddKnob(space, "LAYOUT", {"nchw", "nhwc", "image"}, "nchw");
  return true;
}

int64_t StoredLanes(const Program& program) { return program.KnobIs("LAYOUT", "image") ? 4 : 1; }

void StoredInput(Program& program, const std::string& name) {
  const TensorType& type = program.NextInput();
  if (!IsPacked(program)) return DeclarePlain(program, {name, Role::kIn, type});
  program.Declare({name + "_plain", Role::kIn, type}, false);
  Kernel pack = DeclarePacked(program, name, type);
  pack.name = "pack_" + name;
  pack.places = {"storage.cl:pack"};
  pack.reads = {name + "_plain"};
  pack.writes = {name};
  program.Add(pack);
}

void StoredOutput(Program& program, const std::string& name, const TensorType& type) {
  if (!IsPacked(program)) return DeclarePlain(program, {name, Role::kOut, type});
  program.Declare({name + "_plain", Role::kOut, type}, false);
  Kernel unpack = DeclarePacked(program, name, type);
  unpack.name = "unpack_" + name;
  unpack.places = {"storage.cl:unpack"};
  unpack.reads = {name};
  unpack.writes = {name + "_plain"};
  unpack.items = {type.count()};
  program.AddLast(std::move(unpack));
}

void PlainScratch(Program& program, const std::string& name, const Shape& shape) {
  DeclarePlain(program, {name, Role::kScratch, {program.real(), shape}});
}

}  // namespace kcheck::kernels
