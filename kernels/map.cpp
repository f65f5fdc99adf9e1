// The schedule for operators whose output elements are each computed alone.
#include "kernels/map.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/text.h"
#include "kernels/storage.h"

namespace kcheck::kernels {

ScheduleSpace MapSpace(const Operation& /*operation*/) {
  ScheduleSpace space;
  AddKnob(space, "WG_X", {1, 8, 32, 64, 128, 256}, 64);
  AddKnob(space, "VIRTUAL_THREADS", {1, 2, 4, 8}, 1);
  AddKnob(space, "VECTOR", {1, 2, 4, 8, 16}, 1);
  return space;
}

ScheduleSpace StoredMapSpace(const Operation& operation) {
  ScheduleSpace space = MapSpace(operation);
  // A texel is a vector already.
  if (AddLayoutKnob(space, operation)) AddRule(space, R"(LAYOUT != "image" || VECTOR == 1)");
  AddPrecisionKnob(space, operation);
  return space;
}

void AddMap(Program& program, const Map& map) {
  const Shape& shape = map.output.shape;
  const bool channels_last = program.KnobIs("LAYOUT", "nhwc") || program.KnobIs("LAYOUT", "image");
  const bool packed = channels_last || program.method().half_storage;
  if (packed) {
    StoredOutput(program, map.name, map.output);
  } else {
    program.Output(map.name, map.output);
  }
  const ElementType stored = program.Find(map.name).type.element;
  const bool image = StoredLanes(program) > 1;
  const int64_t lanes = image ? 4 : program.Knob("VECTOR");
  const std::string prefix = MacroPrefix(map.name);

  // Work-items follow the order in which the output is stored; `place` counts in that order.
  int64_t places = map.output.count();
  std::string index = "place";
  std::string valid = fmt::format("place < {}", places);
  if (channels_last) {
    const Shape order = {shape[0], Extent(shape, 2), RoundUp(shape[1], StoredLanes(program))};
    places = Extent(order, 0);
    index = StridedIndex("place", order, {Extent(shape, 1), 1, order[1]});
    valid = fmt::format("place < {}", places);
    if (image) {
      valid += fmt::format(" && place % {} < {}", order[2], shape[1]);
      program.Define("PUT_TEXEL(place, values)",
                     fmt::format("{}_PUT({}, {}, {}, values)", prefix, CoordinateOf("place", order, 0),
                                 CoordinateOf("place", order, 2), CoordinateOf("place", order, 1)));
    }
  }
  const bool half = stored == ElementType::kHalf;
  const std::string value_type(Name(!half                     ? stored
                                    : IsFloat(program.real()) ? program.real()
                                                              : ElementType::kFloat));
  const std::string arguments = Join(map.reads, ", ") + (map.reads.empty() ? "i" : ", i");
  Names values(lanes);
  for (int64_t lane = 0; lane < lanes; ++lane) values[lane] = fmt::format("values[{}]", lane);
  const Bindings stores = {
      {"PLACES", places},
      {"LANES", lanes},
      {"NAME", map.name},
      {"STORE", Program::Store(program.Find(map.name), "first + lane", "values[lane]")},
      {"VSTORE", half ? fmt::format("vstore_half{}_rte", lanes) : fmt::format("vstore{}", lanes)},
      {"VALUES",
       fmt::format("({}{})({})", value_type == "half" ? "float" : value_type, lanes, Join(values, ", "))}};
  const std::string_view store = SourceOf(image        ? "map.cl:texel"
                                          : lanes == 1 ? "map.cl:scalar"
                                                       : "map.cl:vector");

  Kernel kernel{.name = program.operation().name + (map.name == "y" ? "" : "_" + map.name) + "_kernel",
                .reads = map.reads,
                .writes = {map.name},
                .items = {CeilDiv(places, lanes * program.Knob("VIRTUAL_THREADS"))},
                .group = {program.Knob("WG_X")},
                .words = {{"LANES", lanes},
                          {"TYPE", value_type},
                          {"INDEX", index},
                          {"VALID", valid},
                          {"ELEMENT", map.place.empty() ? map.element : "element(" + arguments + ")"},
                          {"PLACES", places},
                          {"STORE", Substitute(store, stores)}}};
  kernel.words.insert(map.words.begin(), map.words.end());
  if (!map.place.empty()) kernel.places.push_back(map.place);
  kernel.places.emplace_back("map.cl:kernel");
  program.Add(kernel);
}

void ReduceEveryAxis(Operation& operation, const Bindings& schedule) {
  // Sizes keep their remainder by the widest block that brings the tensors down to a few work-groups. A size
  // of 1 broadcasts, so no other size may become 1: blocks are at least 2.
  const int64_t span = KnobProduct(schedule, {"WG_X", "VIRTUAL_THREADS", "VECTOR"});
  const auto is_large = [&](const TensorType& input) {
    return input.count() > std::max<int64_t>(4096, 4 * span);
  };
  for (int64_t block = Covering(std::max<int64_t>(span, 64), 1 << 20); block >= 2; block /= 2) {
    if (std::none_of(operation.inputs.begin(), operation.inputs.end(), is_large)) return;
    for (TensorType& input : operation.inputs) {
      for (int64_t& size : input.shape) size = KeepingEdge(size, block);
    }
  }
}

}  // namespace kcheck::kernels
