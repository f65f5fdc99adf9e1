// cum_sum and non_zero.
#include "core/text.h"
#include "kernels/map.h"
#include "kernels/rows.h"

namespace kcheck::kernels::scans {
namespace {

std::vector<size_t> ScannedAxis(const Operation& operation) {
  operation.AllowOnly({"axis", "exclusive", "reverse"});
  operation.RequireInputs(1, 1);
  return {Axis(operation, operation.Integer("axis", -1), FirstShape(operation).size())};
}

ScheduleSpace SumSpace(const Operation& operation) {
  return RowSpace(FirstShape(operation), ScannedAxis(operation));
}

void Accumulate(Program& program) {
  const Operation& operation = program.operation();
  Kernel kernel = RowKernel(program, FirstShape(operation), ScannedAxis(operation));
  kernel.places = {"scans.cl:cum_sum"};
  kernel.reads = {"x"};
  kernel.writes = {"y"};
  program.Define("EXCLUSIVE", int64_t{operation.Integer("exclusive", 0) != 0});
  program.Define("REVERSE", int64_t{operation.Integer("reverse", 0) != 0});
  program.Input("x");
  program.Output("y", operation.inputs[0]);
  program.Add(kernel);
}

void ShortenSum(Operation& operation, const Bindings& schedule) {
  ReduceRows(operation, schedule, ScannedAxis(operation));
}

ScheduleSpace NonZeroSpace(const Operation& /*operation*/) {
  ScheduleSpace space;
  AddKnob(space, "WG_X", {1, 8, 32, 64, 128, 256}, 64);
  AddKnob(space, "STRETCH", {1, 4, 16, 64, 256}, 64);
  return space;
}

void FindNonZero(Program& program) {
  const Operation& operation = program.operation();
  operation.AllowOnly({"index_type"});
  operation.RequireInputs(1, 1);
  const Shape shape = FirstShape(operation).empty() ? Shape{1} : FirstShape(operation);
  const int64_t count = Extent(shape, 0);
  const int64_t stretches = CeilDiv(count, program.Knob("STRETCH"));
  Names place;
  for (size_t axis = 0; axis < shape.size(); ++axis) place.push_back(CoordinateOf("i", shape, axis));
  program.Define("COUNT", count);
  program.Define("RANK", std::ssize(shape));
  program.Define("STRETCHES", stretches);
  program.Input("x");
  program.Output("y", {IndexType(operation), {std::ssize(shape), count}});
  program.Scratch("counts", {ElementType::kInt, {stretches}});
  program.Scratch("starts", {ElementType::kInt, {stretches + 1}});
  const Shape group = {program.Knob("WG_X")};
  program.Add({"count_non_zero", {"scans.cl:count_non_zero"}, {"x"}, {"counts"}, {stretches}, group});
  program.Add({"add_counts", {"scans.cl:add_counts"}, {"counts"}, {"starts"}, {1}, {1}});
  program.Add({"non_zero_kernel",
               {"scans.cl:non_zero"},
               {"x", "starts"},
               {"y"},
               {stretches},
               group,
               {{"PLACE", Join(place, ", ")}}});
}

void ShortenNonZero(Operation& operation, const Bindings& schedule) {
  ReduceEveryAxis(
      operation, {{"WG_X", schedule.at("WG_X")}, {"VIRTUAL_THREADS", schedule.at("STRETCH")}, {"VECTOR", 1}});
}

}  // namespace

std::vector<Operator> Operators() {
  return {{"cum_sum", SumSpace, Accumulate, ShortenSum},
          {"non_zero", NonZeroSpace, FindNonZero, ShortenNonZero}};
}

}  // namespace kcheck::kernels::scans
