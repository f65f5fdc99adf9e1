// The schedule for operators that combine the elements along some axes.
#include "kernels/rows.h"

#include <algorithm>

#include "kernels/formulas.h"

namespace kcheck::kernels {
namespace {

// The sizes and strides of the axes that are, or are not, among `axes`.
struct AxisSubset {
  AxisSubset(const Shape& shape, const std::vector<size_t>& axes, bool among) {
    for (size_t axis = 0; axis < shape.size(); ++axis) {
      if ((std::count(axes.begin(), axes.end(), axis) != 0) != among) continue;
      sizes.push_back(shape[axis]);
      strides.push_back(Extent(shape, axis + 1));
    }
  }
  int64_t count() const { return Extent(sizes, 0); }

  Shape sizes;
  Shape strides;
};

}  // namespace

ScheduleSpace RowSpace(const Shape& shape, const std::vector<size_t>& axes) {
  const int64_t rows = AxisSubset(shape, axes, false).count();
  const bool shared = AxisSubset(shape, axes, true).count() >= 256 && rows < 256;
  ScheduleSpace space;
  AddKnob(space, "WG_X", {1, 4, 16, 32, 64, 256}, shared ? 32 : 1);
  AddKnob(space, "WG_Y", {1, 2, 4, 8, 16, 32}, shared ? 1 : Covering(rows, 32));
  AddKnob(space, "UNROLL", {1, 2, 4, 8}, 1);
  return space;
}

Kernel RowKernel(Program& program, const Shape& shape, const std::vector<size_t>& axes) {
  const AxisSubset across(shape, axes, false);
  const AxisSubset along(shape, axes, true);
  program.Define("ROWS", across.count());
  program.Define("LENGTH", along.count());
  program.Define("ELEMENT(row, k)", "(" + StridedIndex("row", across.sizes, across.strides) + " + " +
                                        StridedIndex("k", along.sizes, along.strides) + ")");
  return {.name = program.operation().name + "_kernel",
          .items = {program.Knob("WG_X"), across.count()},
          .group = {program.Knob("WG_X"), program.Knob("WG_Y")}};
}

void IncludeCombiner(Program& program, const std::string& name, const std::string& formula) {
  IncludeFormula(program, "real " + name + "(real x, real y)", formula);
  program.Include("rows.cl:across", {{"COMBINE", name}});
}

void ReduceRows(Operation& operation, const Bindings& schedule, const std::vector<size_t>& axes) {
  Shape& shape = operation.inputs[0].shape;
  // The innermost axis of each kind carries the ragged edge.
  int64_t along = std::max<int64_t>(8, KnobProduct(schedule, {"WG_X", "UNROLL"}));
  int64_t across = std::max<int64_t>(2, KnobProduct(schedule, {"WG_Y"}));
  for (size_t axis = shape.size(); axis-- > 0;) {
    int64_t& block = std::count(axes.begin(), axes.end(), axis) != 0 ? along : across;
    shape[axis] = KeepingEdge(shape[axis], block);
    block = std::max<int64_t>(2, CeilDiv(block, std::max<int64_t>(shape[axis], 1)));
  }
}

std::vector<size_t> AxesFrom(size_t first, size_t rank) {
  std::vector<size_t> axes;
  for (size_t axis = first; axis < rank; ++axis) axes.push_back(axis);
  return axes;
}

}  // namespace kcheck::kernels
