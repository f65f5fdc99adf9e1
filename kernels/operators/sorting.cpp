// Operators that put the rows of a tensor in order: sort, top_k and non-maximum suppression.
#include <algorithm>

#include "kernels/formulas.h"
#include "kernels/operator.h"

namespace kcheck::kernels::sorting {
namespace {

ScheduleSpace Space(const Operation& /*operation*/) {
  ScheduleSpace space;
  AddKnob(space, "WG_X", {1, 8, 32, 64, 128, 256}, 64);
  AddKnob(space, "VIRTUAL_THREADS", {1, 2, 4, 8, 12}, 1);
  AddKnob(space, "ALGORITHM", {"merge", "odd_even"}, "merge");
  return space;
}

// Sorts the positions along one axis of the buffer `keys`, and gives the name of the buffer that holds them.
std::string AddOrdering(Program& program, const Shape& shape, size_t axis, bool descending) {
  Require(program.operation(), Extent(shape, 0) > 0, "there is nothing to sort");
  const int64_t length = shape[axis];
  const int64_t rows = Extent(shape, 0) / length;
  const int64_t group = program.Knob("WG_X");
  const TensorType positions{ElementType::kInt, {rows, length}};
  program.Define("ROWS", rows);
  program.Define("LENGTH", length);
  program.Define("INNER", Extent(shape, axis + 1));
  program.Define("DESCENDING", int64_t{descending});
  program.Include("sorting.cl:precedes");
  program.Declare({"order", Role::kScratch, positions}, false);
  if (program.KnobIs("ALGORITHM", "odd_even")) {
    program.Add({"odd_even_sort", {"sorting.cl:odd_even"}, {"keys"}, {"order"}, {group, rows}, {group, 1}});
    return "order";
  }
  program.Declare({"merged", Role::kScratch, positions}, false);
  std::string from = "order";
  std::string to = "merged";
  for (int64_t run = 1; run == 1 || run < length; run *= 2) {
    program.Add({.name = "merge_runs",
                 .places = run == 1 ? Names{"sorting.cl:merge"} : Names{},
                 .reads = {"keys", from},
                 .writes = {to},
                 .items = {CeilDiv(length, program.Knob("VIRTUAL_THREADS")), rows},
                 .group = {group, 1},
                 .words = {{"KEYS", std::string(Name(program.Find("keys").type.element))}},
                 .scalars = {ScalarArgument("run", ElementType::kInt, static_cast<double>(run))}});
    std::swap(from, to);
  }
  return from;
}

void AddSelection(Program& program, size_t axis, int64_t count, bool descending, ElementType index_type) {
  const TensorType& x = program.operation().inputs[0];
  Shape shape = x.shape;
  shape[axis] = count;
  program.Input("keys");
  program.Output("values", {x.element, shape});
  program.Output("indices", {index_type, shape});
  program.Define("KEPT", count);
  const std::string order = AddOrdering(program, x.shape, axis, descending);
  program.Add({.name = "write_sorted",
               .places = {"sorting.cl:write"},
               .reads = {"keys", order},
               .writes = {"values", "indices"},
               .items = {Extent(shape, 0)},
               .group = {program.Knob("WG_X")},
               .words = {{"ORDER", order}}});
}

void Sort(Program& program) {
  const Operation& operation = program.operation();
  operation.AllowOnly({"descending"});
  operation.RequireInputs(1, 1);
  const Shape& x = FirstShape(operation, 1);
  AddSelection(program, x.size() - 1, x.back(), operation.Integer("descending", 0) != 0, ElementType::kInt);
}

void TopK(Program& program) {
  const Operation& operation = program.operation();
  operation.AllowOnly({"k", "axis", "largest", "sorted", "index_type"});
  operation.RequireInputs(1, 1);
  const Shape& x = FirstShape(operation, 1);
  const size_t axis = Axis(operation, operation.Integer("axis", -1), x.size());
  const int64_t count = operation.Integer("k", 0);
  Require(operation, count >= 1 && count <= x[axis], "'k' must be from 1 to the size of the axis");
  AddSelection(program, axis, count, operation.Integer("largest", 1) != 0, IndexType(operation));
}

void Suppress(Program& program) {
  const Operation& operation = program.operation();
  operation.AllowOnly({"iou_threshold", "score_threshold", "top_k", "max_output"});
  operation.RequireInputs(2, 2);
  RequireFloats(operation);
  RequireOneType(operation);
  const Shape& boxes = FirstShape(operation, 3, 3);
  const Shape& scores = operation.inputs[1].shape;
  Require(operation, boxes[2] == 4 && scores == Shape{boxes[0], boxes[1]},
          "the inputs must be boxes [B, N, 4] and scores [B, N]");
  const int64_t top = operation.Integer("top_k", -1);
  const int64_t candidates = top < 0 ? scores[1] : std::min(top, scores[1]);
  const int64_t kept = operation.Integer("max_output", 100);
  Require(operation, kept >= 1, "'max_output' must be at least 1");
  program.Define("CANDIDATES", candidates);
  program.Define("MAX_OUTPUT", kept);
  program.DefineReal("IOU_THRESHOLD", operation.Real("iou_threshold", 0.5));
  program.DefineReal("SCORE_THRESHOLD", operation.Real("score_threshold", 0));
  program.Input("boxes");
  program.Input("keys");
  program.Output("kept", {ElementType::kInt, {scores[0], kept}});
  program.Declare({"alive", Role::kScratch, {ElementType::kInt, scores}}, false);
  const std::string order = AddOrdering(program, scores, 1, true);
  const int64_t group = program.Knob("WG_X");
  program.Add({.name = "suppress",
               .places = {"sorting.cl:suppress"},
               .reads = {"boxes", "keys", order},
               .writes = {"alive", "kept"},
               .items = {group, scores[0]},
               .group = {group, 1},
               .words = {{"ORDER", order}}});
}

void Shorten(Operation& operation, const Bindings& schedule) {
  // An odd-even sort is quadratic, so rows keep their edge against the work-group alone.
  const int64_t block = std::max<int64_t>(16, KnobProduct(schedule, {"WG_X"}));
  Shape& keys = operation.inputs.back().shape;
  const size_t along = Axis(operation, operation.Integer("axis", -1), keys.size());
  for (size_t axis = 0; axis < keys.size(); ++axis)
    keys[axis] = KeepingEdge(keys[axis], axis == along ? block : 1);
  if (operation.name == "nms") operation.inputs[0].shape = {keys[0], keys[1], 4};
  if (operation.Integer("k", 0) > keys[along]) operation.attributes["k"] = Shape{keys[along]};
}

}  // namespace

std::vector<Operator> Operators() {
  return {{"sort", Space, Sort, Shorten}, {"top_k", Space, TopK, Shorten}, {"nms", Space, Suppress, Shorten}};
}

}  // namespace kcheck::kernels::sorting
