#include "harness/importers/gathering.h"

#include <algorithm>
#include <cmath>

#include "core/error.h"
#include "harness/importers/folding.h"

namespace kcheck::importers {
namespace {

// A place outside `shape` gives an index outside it too, which `gather` refuses.
int64_t FlatIndex(const Shape& shape, const Shape& place) {
  int64_t index = 0;
  for (size_t axis = 0; axis < shape.size(); ++axis) {
    if (place[axis] < -shape[axis] || place[axis] >= shape[axis]) return ElementCount(shape);
    index = index * shape[axis] + place[axis] + (place[axis] < 0 ? shape[axis] : 0);
  }
  return index;
}

}  // namespace

Lowered LowerGathering(const Node& node, const NodeInputs& inputs) {
  const TensorType& x = RequiredInput(inputs, 0).type;
  const TensorType& indices = RequiredInput(inputs, 1).type;
  const Operation attributes = {node.type, node.attributes};
  const int64_t rank = std::ssize(x.shape);
  const bool by_element = node.type == "GatherElements";
  if (indices.shape.empty() || IsFloat(indices.element))
    throw InputError("its indices are not a list of integers");

  // Each pick has a place among the picks, and its indices replace `given` of that place's axes from `first`.
  const Shape picks(indices.shape.begin(), indices.shape.end() - (by_element ? 0 : 1));
  const int64_t given = by_element ? 1 : indices.shape.back();
  const int64_t axis = attributes.Integer(by_element ? "axis" : "batch_dims", 0);
  const int64_t first = by_element && axis < 0 ? axis + rank : axis;
  if (first < 0 || given < 1 || first > rank - given ||
      (by_element ? std::ssize(picks) != rank : std::ssize(picks) < first))
    throw InputError("its indices do not suit its input");
  const Shape indexed(x.shape.begin(), x.shape.begin() + (by_element ? rank : first + given));
  Shape rows(x.shape.begin() + std::ssize(indexed), x.shape.end());
  rows.insert(rows.begin(), ElementCount(indexed));

  const auto flatten = [=](const Tensor& values) {
    Shape flat(ElementCount(picks));
    for (int64_t i = 0; i < std::ssize(flat); ++i) {
      Shape place = Coordinates(picks, i);
      place.resize(indexed.size());
      for (int64_t k = 0; k < given; ++k)
        place[first + k] = std::llround(std::clamp(values.at(i * given + k), -0x1p60, 0x1p60));
      flat[i] = FlatIndex(indexed, place);
    }
    return Longs(picks, flat);
  };
  const std::string flat_name = node.outputs[0] + " indices";
  return {{{.inputs = {node.inputs[1]}, .outputs = {flat_name}, .on_host = flatten},
           {{"gather", {}, {{x.element, rows}, {ElementType::kLong, picks}}},
            {node.inputs[0], flat_name},
            node.outputs}}};
}

}  // namespace kcheck::importers
