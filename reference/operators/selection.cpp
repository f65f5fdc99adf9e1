// Operators that choose positions along each axis: slice, split, pad and gather.
#include <numeric>

#include "reference/indexing.h"
#include "reference/operator.h"

namespace kcheck::reference {
namespace {

// `source(axis, position)` is the input's position along that axis, or -1 for the filler.
template <typename Source>
Tensor Selected(const Tensor& x, const Shape& shape, Source source, const char* filler = nullptr) {
  const Shape strides = StridesOf(x.type.shape);
  Shape at(shape.size());
  return Picked(
      x, shape,
      [&] {
        int64_t index = 0;
        for (size_t axis = 0; axis < shape.size() && index >= 0; ++axis) {
          const int64_t position = source(axis, at[axis]);
          index = position < 0 ? -1 : index + position * strides[axis];
        }
        for (size_t axis = shape.size(); axis-- > 0 && ++at[axis] == shape[axis];) at[axis] = 0;
        return index;
      },
      filler);
}

std::vector<size_t> ListedOrFirstAxes(const Operation& operation, size_t count) {
  Shape axes(count);
  std::iota(axes.begin(), axes.end(), 0);
  return CheckedAxes(operation, operation.Has("axes") ? operation.Integers("axes") : axes,
                     operation.inputs[0].shape.size());
}

struct Slice {
  explicit Slice(const Operation& operation) {
    operation.RequireInputs(1, 1);
    operation.AllowOnly({"starts", "ends", "axes", "steps"});
    shape = operation.inputs[0].shape;
    first.resize(shape.size(), 0);
    step.resize(shape.size(), 1);
    const Shape starts = operation.Integers("starts");
    const Shape ends = operation.Integers("ends");
    const Shape steps = operation.Integers("steps", starts.size(), 1);
    const std::vector<size_t> axes = ListedOrFirstAxes(operation, starts.size());
    Require(operation, ends.size() == starts.size() && axes.size() == starts.size(),
            "'starts', 'ends' and 'axes' must be of one length");
    for (size_t i = 0; i < axes.size(); ++i) {
      Require(operation, steps[i] != 0, "a step cannot be 0");
      const int64_t size = shape[axes[i]];
      const bool forwards = steps[i] > 0;
      const auto within = [&](int64_t at, int64_t least) {
        return std::min(std::max(at < 0 ? at + size : at, least), forwards ? size : size - 1);
      };
      first[axes[i]] = within(starts[i], 0);
      step[axes[i]] = std::clamp(steps[i], -size - 1, size + 1);
      const int64_t distance = (within(ends[i], forwards ? 0 : -1) - first[axes[i]]) * (forwards ? 1 : -1);
      shape[axes[i]] = distance > 0 ? (distance - 1) / std::abs(step[axes[i]]) + 1 : 0;
    }
  }

  Shape shape, first, step;
};

void ComputeSlice(Call& call) {
  const Slice slice(call.operation);
  call.outputs[0].PutAll(Selected(call.inputs[0], slice.shape, [&](size_t axis, int64_t at) {
    return slice.first[axis] + at * slice.step[axis];
  }));
}

size_t FirstInputAxis(const Operation& operation) {
  return CheckedAxis(operation, operation.Integer("axis", 0), operation.inputs[0].shape.size());
}

std::vector<TensorType> SplitTypes(const Operation& operation) {
  operation.RequireInputs(1, 1);
  operation.AllowOnly({"axis", "split", "num_outputs"});
  const size_t axis = FirstInputAxis(operation);
  int64_t left = operation.inputs[0].shape[axis];
  Shape sizes = operation.Integers("split");
  if (sizes.empty()) {
    const int64_t parts = operation.Integer("num_outputs", 0);
    Require(operation, parts >= 1 && parts <= 4096, "it needs 'split', or 'num_outputs' from 1 to 4,096");
    sizes.assign(parts, (left + parts - 1) / parts);
    sizes.back() = left - sizes[0] * (parts - 1);
  }
  std::vector<TensorType> types(sizes.size(), operation.inputs[0]);
  for (size_t i = 0; i < sizes.size(); ++i) {
    Require(operation, sizes[i] >= 0 && sizes[i] <= left && (i + 1 < sizes.size() || sizes[i] == left),
            "the parts {} do not make up axis {} of {}", ToString(sizes), axis,
            ToString(operation.inputs[0].shape));
    left -= types[i].shape[axis] = sizes[i];
  }
  return types;
}

void ComputeSplit(Call& call) {
  const size_t split_axis = FirstInputAxis(call.operation);
  int64_t first = 0;
  for (size_t i = 0; i < call.types.size(); ++i) {
    call.outputs[i].PutAll(Selected(call.inputs[0], call.types[i].shape, [&](size_t axis, int64_t at) {
      return axis == split_axis ? first + at : at;
    }));
    first += call.types[i].shape[split_axis];
  }
}

struct Padding {
  explicit Padding(const Operation& operation) : mode(operation.Text("mode", "constant")) {
    operation.RequireInputs(1, 1);
    operation.AllowOnly({"pads", "axes", "mode", "value"});
    operation.Real("value", 0);
    Require(operation, mode == "constant" || mode == "reflect" || mode == "edge" || mode == "wrap",
            "'mode' must be constant, reflect, edge or wrap");
    shape = kept = operation.inputs[0].shape;
    before.resize(shape.size());
    cut.resize(shape.size());
    const std::vector<size_t> axes = ListedOrFirstAxes(operation, shape.size());
    const Shape pads = operation.Integers("pads", 2 * axes.size(), 0);
    for (size_t i = 0; i < axes.size(); ++i) {
      const size_t axis = axes[i];
      const int64_t after = pads[axes.size() + i];
      Require(operation,
              std::min(pads[i], after) >= -shape[axis] && std::max(pads[i], after) <= kMaxTensorBytes,
              "'pads' is out of range");
      // Negative pads crop first.
      before[axis] = std::max<int64_t>(pads[i], 0);
      cut[axis] = before[axis] - pads[i];
      kept[axis] -= cut[axis] - std::min<int64_t>(after, 0);
      shape[axis] += pads[i] + after;
      Require(operation, mode == "constant" || kept[axis] > 0, "an empty axis has no edge to repeat");
    }
  }

  int64_t Source(size_t axis, int64_t position) const {
    const int64_t size = kept[axis];
    const int64_t at = position - before[axis];
    if (at >= 0 && at < size) return cut[axis] + at;
    if (mode == "constant") return -1;
    if (mode == "edge" || size == 1) return cut[axis] + std::clamp<int64_t>(at, 0, size - 1);
    const int64_t period = mode == "wrap" ? size : 2 * size - 2;
    const int64_t phase = (at % period + period) % period;
    return cut[axis] + (phase < size ? phase : period - phase);
  }

  std::string mode;
  Shape shape, kept, before, cut;
};

void ComputePad(Call& call) {
  const Padding padding(call.operation);
  const ElementType type = call.types[0].element;
  std::string filler = *FromDoubles({type, {}}, std::array{call.operation.Real("value", 0)}).data;
  if (const auto value = call.operation.attributes.find("value");
      !IsFloat(type) && value != call.operation.attributes.end() && value->second.index() == 0) {
    const int64_t whole = call.operation.Integer("value", 0);
    std::memcpy(filler.data(), &whole, filler.size());
  }
  call.outputs[0].PutAll(Selected(
      call.inputs[0], padding.shape, [&](size_t axis, int64_t at) { return padding.Source(axis, at); },
      filler.data()));
}

std::vector<TensorType> GatherTypes(const Operation& operation) {
  operation.RequireInputs(2, 2);
  operation.AllowOnly({"axis"});
  Require(operation, !IsFloat(operation.inputs[1].element), "the indices must be of an integer type");
  Shape shape = operation.inputs[0].shape;
  const Shape& indices = operation.inputs[1].shape;
  shape.insert(shape.erase(shape.begin() + FirstInputAxis(operation)), indices.begin(), indices.end());
  return Shaped(operation, shape);
}

void ComputeGather(Call& call) {
  const size_t gathered = FirstInputAxis(call.operation);
  Shape shape = call.shape(0);
  const int64_t size = shape[gathered];
  const std::vector<Wide> indices = call.Integers(1);
  for (const Wide index : indices) {
    Require(call.operation, index >= -size && index < size, "the index {} is outside an axis of {}",
            static_cast<int64_t>(index), size);
  }
  shape[gathered] = std::ssize(indices);
  call.outputs[0].PutAll(Selected(call.inputs[0], shape, [&](size_t axis, int64_t at) {
    return axis == gathered ? static_cast<int64_t>(indices[at] + (indices[at] < 0 ? size : 0)) : at;
  }));
}

void GatherFills(const Operation& operation, std::vector<Fill>& fills) {
  const int64_t size = operation.inputs[0].shape[FirstInputAxis(operation)];
  const double most = std::ldexp(1.0, 8 * static_cast<int>(SizeOf(operation.inputs[1].element)) - 1);
  fills[1] = {.low = 0, .high = std::clamp(static_cast<double>(size), 1.0, most) - 1};
}

}  // namespace

void AddSelections(OperatorTable& table) {
  table["slice"] = {[](const Operation& operation) { return Shaped(operation, Slice(operation).shape); },
                    ComputeSlice, true};
  table["split"] = {SplitTypes, ComputeSplit, true};
  table["pad"] = {[](const Operation& operation) { return Shaped(operation, Padding(operation).shape); },
                  ComputePad, true};
  table["gather"] = {GatherTypes, ComputeGather, false, nullptr, GatherFills};
}

}  // namespace kcheck::reference
