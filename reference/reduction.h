// How an operator that reduces some axes divides its input into rows.
#pragma once

#include <algorithm>

#include "reference/indexing.h"
#include "reference/operator.h"

namespace kcheck::reference {

struct Reduction {
  explicit Reduction(const Operation& operation) {
    operation.RequireInputs(1, 1);
    const Shape& shape = operation.inputs[0].shape;
    Require(operation, !operation.Has("axis") || !operation.Has("axes"), "give 'axis' or 'axes', not both");
    std::vector<size_t> axes =
        CheckedAxes(operation, operation.Integers(operation.Has("axis") ? "axis" : "axes"), shape.size());
    if (operation.name.starts_with("arg_")) {
      axes = {CheckedAxis(operation, operation.Integer("axis", 0), shape.size())};
    } else if (axes.empty() && operation.Integer("noop_with_empty_axes", 0) == 0) {
      const size_t first = operation.name.starts_with("global_") ? 2 : 0;
      Require(operation, first == 0 || shape.size() > 2, "the input {} has no spatial axis", ToString(shape));
      for (size_t axis = first; axis < shape.size(); ++axis) axes.push_back(axis);
    }
    const Shape strides = StridesOf(shape);
    for (size_t axis = 0; axis < shape.size(); ++axis) {
      const bool reduced = std::ranges::count(axes, axis) > 0;
      (reduced ? inner : outer).push_back(shape[axis]);
      (reduced ? inner_strides : outer_strides).push_back(strides[axis]);
      if (!reduced || operation.Integer("keepdims", 1) != 0) result.push_back(reduced ? 1 : shape[axis]);
    }
    terms = ElementCount(inner);
  }

  // Calls action(output, its values).
  template <typename Number, typename Action>
  void ForEachRow(const Call& call, Action action) const {
    const std::vector<Number> x = call.Numbers<Number>(0);
    std::vector<Number> row(terms);
    Walk starts(outer, outer_strides);
    Walk offsets(inner, inner_strides);
    for (int64_t i = 0; i < call.outputs[0].count(); ++i) {
      const int64_t start = starts.Next();
      for (Number& value : row) value = x[start + offsets.Next()];
      action(i, row);
    }
  }

  Shape inner, inner_strides, outer, outer_strides, result;
  int64_t terms;
};

}  // namespace kcheck::reference
