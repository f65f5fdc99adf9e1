// Max and average pooling over a window.
#include <cmath>

#include "kernels/formulas.h"
#include "kernels/map.h"
#include "kernels/storage.h"
#include "kernels/window.h"

namespace kcheck::kernels::pool {
namespace {

Window Read(const Operation& operation) {
  operation.AllowOnly({"kernel_shape", "strides", "pads", "dilations", "ceil_mode",
                       operation.name == "max_pool" ? "storage_order" : "count_include_pad"});
  operation.RequireInputs(1, 1);
  Require(operation, operation.Has("kernel_shape"), "kernel_shape is missing");
  return SlidingWindow(operation,
                       operation.Integers("kernel_shape", FirstShape(operation, 3, 5).size() - 2, 1));
}

ScheduleSpace Space(const Operation& operation) {
  ScheduleSpace space = StoredMapSpace(operation);
  AddKnob(space, "UNROLL", {1, 2, 4, 9}, 1);
  return space;
}

void Pool(Program& program) {
  const Operation& operation = program.operation();
  const Window window = Read(operation);
  const TensorType& x = operation.inputs[0];
  const bool average = operation.name == "average_pool";
  if (average) RequireFloats(operation);
  DefineWindow(program, window);
  DefineAxes(program, "AFTER", window.after, 0);
  program.Define("CHANNELS", x.shape[1]);
  program.Define("AVERAGE", int64_t{average});
  program.Define("COUNT_PADDING", int64_t{operation.Integer("count_include_pad", 0) != 0});
  program.DefineReal("LOWEST", -HUGE_VAL);
  StoredInput(program, "x");
  AddMap(program,
         {{"x"}, {x.element, window.OutputShape(x.shape[0], x.shape[1])}, "windows.cl:" + operation.name});
}

void Reduce(Operation& operation, const Bindings& /*schedule*/) {
  const Window window = Read(operation);
  for (size_t axis = 0; axis < window.input.size(); ++axis) ReduceWindowAxis(operation, window, axis, 8);
  Shape& x = operation.inputs[0].shape;
  x[0] = KeepingEdge(x[0], 1);
  x[1] = KeepingEdge(x[1], 4);
}

}  // namespace

std::vector<Operator> Operators() {
  return {{"max_pool", Space, Pool, Reduce}, {"average_pool", Space, Pool, Reduce}};
}

}  // namespace kcheck::kernels::pool
