// scatter_elements and scatter_nd.
#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "kernels/formulas.h"
#include "kernels/map.h"

namespace kcheck::kernels::scatter {
namespace {

// The updates are [outer, picks, inner], and each place off the middle axis is a lane. A pick's indices name
// a place along the data's axes [first, last).
struct Picks {
  explicit Picks(const Operation& operation) : by_element(operation.name == "scatter_elements") {
    operation.AllowOnly(by_element ? Names{"axis", "reduction"} : Names{"reduction"});
    operation.RequireInputs(3, 3);
    const Shape& data = FirstShape(operation, 1);
    const Shape& indices = operation.inputs[1].shape;
    Require(operation, !IsFloat(operation.inputs[1].element) && Extent(data, 0) > 0,
            "the indices must be integers, and the data not empty");
    Shape updates = indices;
    if (by_element) {
      Require(operation, indices.size() == data.size(), "the indices must have as many axes as the data");
      first = Axis(operation, operation.Integer("axis", 0), data.size());
      last = first + 1;
      lanes = indices;
      count = std::exchange(lanes[first], 1);
      for (size_t axis = 0; axis < data.size(); ++axis)
        Require(operation, lanes[axis] <= data[axis], "the indices are larger than the data");
    } else {
      Require(operation, !indices.empty() && indices.back() >= 1 && indices.back() <= std::ssize(data),
              "the indices do not suit the data");
      last = indices.back();
      updates.pop_back();
      count = Extent(updates, 0);
      updates.insert(updates.end(), data.begin() + indices.back(), data.end());
      lanes = data;
      std::fill_n(lanes.begin(), last, 1);
    }
    Require(operation, operation.inputs[2] == TensorType{operation.inputs[0].element, updates},
            fmt::format("the updates must have the data's type and the shape {}", ToString(updates)));
  }

  bool by_element;
  size_t first = 0;
  size_t last;
  int64_t count;
  Shape lanes;  // Along the data's axes.
};

void Scatter(Program& program) {
  const Operation& operation = program.operation();
  const Picks picks(operation);
  const TensorType& data = operation.inputs[0];
  const Shape strides = RowMajorStrides(data.shape);
  const auto indexed = [&](const Shape& values) {
    return fmt::format("{}",
                       fmt::join(std::span(values).subspan(picks.first, picks.last - picks.first), ", "));
  };
  const std::string reduction = Choice(operation, "reduction", {"none", "add", "mul", "max", "min"});
  if (reduction != "none") IncludeFormula(program, "real combine(real x, real y)", reduction);
  program.Define("COUNT", data.count());
  program.Define("LANES", Extent(picks.lanes, 0));
  program.Define("PICKS", picks.count);
  program.Define("INNER", std::max<int64_t>(Extent(picks.lanes, picks.last), 1));
  program.Define("INDEXED_AXES", static_cast<int64_t>(picks.last - picks.first));
  for (const char* name : {"data", "indices", "updates"}) program.Input(name);
  program.Scratch("updated", {program.real(), data.shape});
  const Shape group = {program.Knob("WG_X")};
  program.Add({"copy_data", {"scatter.cl:copy"}, {"data"}, {"updated"}, {data.count()}, group});
  program.Add({.name = "apply_updates",
               .places = {"scatter.cl:update"},
               .reads = {"indices", "updates"},
               .writes = {"updated"},
               .items = {Extent(picks.lanes, 0)},
               .group = group,
               .words = {{"SIZES", indexed(data.shape)},
                         {"STRIDES", indexed(strides)},
                         {"LANE_START", StridedIndex("lane", picks.lanes, strides)},
                         {"FIRST_INDEX", picks.by_element ? "update" : "pick * INDEXED_AXES"},
                         {"VALUE", reduction == "none" ? "UPDATES_LOAD(update)"
                                                       : "combine(updated[target], UPDATES_LOAD(update))"}}});
  AddMap(program, {.reads = {"updated"}, .output = data, .element = "updated[i]"});
}

}  // namespace

std::vector<Operator> Operators() {
  return {{"scatter_elements", MapSpace, Scatter}, {"scatter_nd", MapSpace, Scatter}};
}

}  // namespace kcheck::kernels::scatter
