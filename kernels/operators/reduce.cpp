// Reductions, global pooling, softmax and the operators that find the largest element.
#include <algorithm>
#include <cmath>

#include "kernels/formulas.h"
#include "kernels/rows.h"
#include "kernels/storage.h"

namespace kcheck::kernels::reduce {
namespace {

struct Reduction {
  std::string combine;  // A part of formulas.cl.
  double start;
  std::string term = "(value)";
  std::string result = "total";
  bool floats_only = false;
};

const std::map<std::string, Reduction>& Reductions() {
  static const std::map<std::string, Reduction> reductions = {
      {"reduce_sum", {"add", 0}},
      {"reduce_mean", {"add", 0, "(value)", "total / LENGTH"}},
      {"reduce_max", {"max", -HUGE_VAL}},
      {"reduce_min", {"min", HUGE_VAL}},
      {"reduce_prod", {"mul", 1}},
      {"reduce_l1", {"add", 0, "(value < 0 ? -value : value)"}},
      {"reduce_l2", {"add", 0, "(value * value)", "sqrt(total)", true}},
      {"reduce_sum_square", {"add", 0, "(value * value)"}},
      {"reduce_log_sum", {"add", 0, "(value)", "log(total)", true}},
      {"global_average_pool", {"add", 0, "(value)", "total / LENGTH", true}},
      {"global_max_pool", {"max", -HUGE_VAL}},
  };
  return reductions;
}

bool IsGlobalPool(const Operation& operation) { return operation.name.starts_with("global_"); }

// Checks the operation, and gives the axes that make a row.
std::vector<size_t> RowAxes(const Operation& operation) {
  operation.RequireInputs(1, 1);
  const size_t rank = FirstShape(operation).size();
  if (IsGlobalPool(operation)) {
    operation.AllowOnly({});
    return AxesFrom(2, FirstShape(operation, 3).size());
  }
  if (operation.name.starts_with("reduce_")) {
    operation.AllowOnly({"axis", "axes", "keepdims", "noop_with_empty_axes"});
    Require(operation, !operation.Has("axis") || !operation.Has("axes"), "give 'axis' or 'axes', not both");
    return Axes(operation, operation.Has("axis") ? "axis" : "axes", rank,
                operation.Integer("noop_with_empty_axes", 0) != 0 ? 0 : rank);
  }
  const bool finds_index = operation.name.starts_with("arg_");
  operation.AllowOnly(finds_index ? Names{"axis", "keepdims", "select_last_index", "index_type"}
                                  : Names{"axis"});
  return {Axis(operation, operation.Integer("axis", finds_index ? 0 : -1), rank)};
}

Shape ReducedShape(const Operation& operation) {
  const std::vector<size_t> axes = RowAxes(operation);
  const Shape& x = operation.inputs[0].shape;
  Shape shape;
  for (size_t axis = 0; axis < x.size(); ++axis) {
    if (std::count(axes.begin(), axes.end(), axis) == 0) {
      shape.push_back(x[axis]);
    } else if (operation.Integer("keepdims", 1) != 0) {
      shape.push_back(1);
    }
  }
  return shape;
}

ScheduleSpace Space(const Operation& operation) {
  ScheduleSpace space = RowSpace(FirstShape(operation), RowAxes(operation));
  if (IsGlobalPool(operation)) AddPrecisionKnob(space, operation);
  return space;
}

void AddRows(Program& program, const std::string& part, Bindings words = {}) {
  Kernel kernel = RowKernel(program, FirstShape(program.operation()), RowAxes(program.operation()));
  kernel.places = {"rows.cl:" + part};
  kernel.reads = {"x"};
  kernel.writes = {"y"};
  kernel.words = std::move(words);
  program.Add(kernel);
}

void Combine(Program& program) {
  const Operation& operation = program.operation();
  const Reduction& reduction = Reductions().at(operation.name);
  if (reduction.floats_only) RequireFloats(operation);
  const ElementType type = operation.inputs[0].element;
  // A mean of small integers fits their type, but their sum does not.
  if (type < ElementType::kInt && reduction.combine == "add") program.ComputeIn(ElementType::kInt);
  program.DefineReal("START", reduction.start);
  program.Define("TERM(value)", reduction.term);
  StoredInput(program, "x");
  StoredOutput(program, "y", {type, ReducedShape(operation)});
  IncludeCombiner(program, "combine", reduction.combine);
  AddRows(program, "reduce", {{"STORE", Program::Store(program.Find("y"), "row", reduction.result)}});
}

void Exponentiate(Program& program) {
  const Operation& operation = program.operation();
  RequireFloats(operation);
  const TensorType& x = operation.inputs[0];
  const bool reduces = operation.name == "reduce_log_sum_exp";
  program.Define("REDUCES", int64_t{reduces});
  program.Define("LOGARITHM", int64_t{operation.name == "log_softmax"});
  program.Input("x");
  program.Output("y", {x.element, reduces ? ReducedShape(operation) : x.shape});
  IncludeCombiner(program, "larger", "max");
  IncludeCombiner(program, "plus", "add");
  AddRows(program, operation.name);
}

void FindBest(Program& program) {
  const Operation& operation = program.operation();
  const TensorType& x = operation.inputs[0];
  const bool one_hot = operation.name == "hardmax";
  Require(operation, one_hot || x.shape[RowAxes(operation)[0]] > 0, "the axis is empty");
  program.Define("ONE_HOT", int64_t{one_hot});
  program.Define("SMALLEST", int64_t{operation.name == "arg_min"});
  program.Define("LAST_INDEX", int64_t{operation.Integer("select_last_index", 0) != 0});
  program.Input("x");
  program.Output("y", one_hot ? x : TensorType{IndexType(operation), ReducedShape(operation)});
  AddRows(program, operation.name);
}

void Shorten(Operation& operation, const Bindings& schedule) {
  ReduceRows(operation, schedule, RowAxes(operation));
}

}  // namespace

std::vector<Operator> Operators() {
  std::vector<Operator> operators;
  for (const auto& [name, reduction] : Reductions()) operators.push_back({name, Space, Combine, Shorten});
  for (const char* name : {"softmax", "log_softmax", "reduce_log_sum_exp"}) {
    operators.push_back({name, Space, Exponentiate, Shorten});
  }
  for (const char* name : {"arg_max", "arg_min", "hardmax"})
    operators.push_back({name, Space, FindBest, Shorten});
  return operators;
}

}  // namespace kcheck::kernels::reduce
