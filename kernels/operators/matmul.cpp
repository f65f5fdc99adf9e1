// Matrix products: matmul, gemm and dense.
#include <fmt/core.h>

#include <algorithm>

#include "kernels/formulas.h"
#include "kernels/products.h"
#include "kernels/storage.h"

namespace kcheck::kernels::matmul {
namespace {

// [batch..., rows, depth] times [batch..., depth, columns].
struct Product {
  Shape a_batch;
  Shape b_batch;
  Shape batch;
  int64_t rows = 1;
  int64_t depth = 1;
  int64_t columns = 1;
  bool a_transposed = false;
  bool b_transposed = false;
  Shape output;
};

Product Read(const Operation& operation) {
  const bool batched = operation.name == "matmul";
  const bool gemm = operation.name == "gemm";
  operation.AllowOnly(batched ? Names{}
                      : gemm  ? Names{"alpha", "beta", "trans_a", "trans_b", "activation"}
                              : Names{"activation", "alpha"});
  operation.RequireInputs(2, batched ? 2 : 3);
  RequireOneType(operation);
  Shape a = operation.inputs[0].shape;
  Shape b = operation.inputs[1].shape;
  Require(operation, batched ? !a.empty() && !b.empty() : a.size() == 2 && b.size() == 2,
          batched ? "the inputs cannot be scalars" : "the first two inputs must be matrices");
  const bool has_rows = a.size() > 1;
  const bool has_columns = b.size() > 1;
  if (!has_rows) a.insert(a.begin(), 1);
  if (!has_columns) b.push_back(1);

  Product product{.a_batch = {a.begin(), a.end() - 2}, .b_batch = {b.begin(), b.end() - 2}};
  product.a_transposed = operation.Integer("trans_a", 0) != 0;
  product.b_transposed = operation.Integer("trans_b", 0) != 0 || operation.name == "dense";
  if (product.a_transposed) std::swap(a[0], a[1]);
  if (product.b_transposed) std::swap(b[0], b[1]);
  product.rows = a.end()[-2];
  product.depth = a.back();
  product.columns = b.back();
  Require(operation, b.end()[-2] == product.depth,
          fmt::format("the inner sizes differ: {} and {}", product.depth, b.end()[-2]));
  product.output = product.batch = Broadcast(operation, product.a_batch, product.b_batch);
  if (has_rows) product.output.push_back(product.rows);
  if (has_columns) product.output.push_back(product.columns);
  return product;
}

// Defines how a sum becomes an output element.
void DefineResult(Program& program, const Product& product) {
  const Operation& operation = program.operation();
  const auto scaled = [&](std::string_view key, const std::string& term) {
    const double factor = operation.name == "gemm" ? operation.Real(key, 1) : 1;
    return factor == 1 ? term : program.Literal(factor) + " * " + term;
  };
  std::string result = scaled("alpha", "sum");
  if (operation.inputs.size() > 2) {
    const std::string index = BroadcastIndex(operation, "i", operation.inputs[2].shape, product.output);
    result += " + " + scaled("beta", "BIAS_LOAD(" + index + ")");
  }
  program.Define("RESULT(sum, i)", "activate(" + result + ")");
}

void Multiply(Program& program) {
  const Operation& operation = program.operation();
  const Product product = Read(operation);
  DefineResult(program, product);
  Names reads = {"a", "b", "bias"};
  reads.resize(operation.inputs.size());
  for (const std::string& name : reads) StoredInput(program, name);
  StoredOutput(program, "y", {operation.inputs[0].element, product.output});
  IncludeActivation(program);
  AddKernel(program, operation, reads);
}

}  // namespace

ScheduleSpace Space(const Operation& operation) {
  const Product product = Read(operation);
  const int64_t vector = Covering(product.columns, product.b_transposed ? 4 : 8);
  const int64_t tile = Covering(product.rows, 4);
  ScheduleSpace space;
  AddKnob(space, "WG_X", {1, 2, 4, 8, 16, 32, 64}, Covering(CeilDiv(product.columns, vector), 8));
  AddKnob(space, "WG_Y", {1, 2, 4, 8, 16}, Covering(CeilDiv(product.rows, tile), 4));
  AddKnob(space, "TILE_X", {1, 2, 4}, 1);
  AddKnob(space, "TILE_Y", {1, 2, 4, 8}, tile);
  AddKnob(space, "VECTOR", {1, 2, 4, 8, 16}, vector);
  AddKnob(space, "STAGE_DEPTH", {0, 4, 8, 16, 32, 64}, 0);
  AddKnob(space, "UNROLL", {1, 2, 4, 8}, 1);
  AddPrecisionKnob(space, operation);
  return space;
}

Shape ResultShape(const Operation& plain) { return Read(plain).output; }

void AddKernel(Program& program, const Operation& plain, const Names& reads) {
  const Product product = Read(plain);
  program.Define("BATCH", Extent(product.batch, 0));
  program.Define("ROWS", product.rows);
  program.Define("DEPTH", product.depth);
  program.Define("COLUMNS", product.columns);
  program.Define("A_TRANSPOSED", int64_t{product.a_transposed});
  program.Define("B_TRANSPOSED", int64_t{product.b_transposed});
  program.Define("A_MATRIX(batch)",
                 "(" + BroadcastIndex(plain, "batch", product.a_batch, product.batch) + ")");
  program.Define("B_MATRIX(batch)",
                 "(" + BroadcastIndex(plain, "batch", product.b_batch, product.batch) + ")");
  DefineVectors(program);
  program.Add({.name = program.operation().name + "_kernel",
               .places = {"matmul.cl"},
               .reads = reads,
               .writes = {"y"},
               .items = {CeilDiv(product.columns, program.Knob("TILE_X") * program.Knob("VECTOR")),
                         CeilDiv(product.rows, program.Knob("TILE_Y")), Extent(product.batch, 0)},
               .group = {program.Knob("WG_X"), program.Knob("WG_Y"), 1},
               .words = {{"STORE", Program::Store(program.Find("y"), "i", "RESULT(lanes[lane], i)")}}});
}

void Reduce(Operation& operation, const Bindings& schedule) {
  const Product product = Read(operation);
  const int64_t rows = KeepingEdge(product.rows, KnobProduct(schedule, {"WG_Y", "TILE_Y"}));
  const int64_t columns = KeepingEdge(product.columns, KnobProduct(schedule, {"WG_X", "TILE_X", "VECTOR"}));
  const int64_t depth =
      KeepingEdge(product.depth, std::max<int64_t>(8, KnobProduct(schedule, {"STAGE_DEPTH"})));
  const auto resize = [&](Shape& shape, int64_t height, int64_t width, bool transposed) {
    if (shape.size() == 1) {
      shape[0] = depth;
      return;
    }
    for (int64_t& size : shape) size = KeepingEdge(size, 1);
    shape.end()[-2] = transposed ? width : height;
    shape.back() = transposed ? height : width;
  };
  resize(operation.inputs[0].shape, rows, depth, product.a_transposed);
  resize(operation.inputs[1].shape, depth, columns, product.b_transposed);
  if (operation.inputs.size() < 3) return;
  Shape& c = operation.inputs[2].shape;
  if (!c.empty() && c.back() != 1) c.back() = columns;
  if (c.size() == 2 && c[0] != 1) c[0] = rows;
}

std::vector<Operator> Operators() {
  return {{"matmul", Space, Multiply, Reduce},
          {"gemm", Space, Multiply, Reduce},
          {"dense", Space, Multiply, Reduce}};
}

}  // namespace kcheck::kernels::matmul
