// matmul, gemm and dense.
#include "reference/indexing.h"
#include "reference/product.h"

namespace kcheck::reference {
namespace {

struct MatrixProblem {
  explicit MatrixProblem(const Operation& operation) {
    const bool matmul = operation.name == "matmul";
    const bool gemm = operation.name == "gemm";
    operation.RequireInputs(2, matmul ? 2 : 3);
    Shape a = operation.inputs[0].shape;
    Shape b = operation.inputs[1].shape;
    const std::string shapes = ToString(a) + " and " + ToString(b);
    Require(operation, matmul ? !a.empty() && !b.empty() : a.size() == 2 && b.size() == 2,
            "the inputs must be matrices, not {}", shapes);
    const bool row_vector = a.size() == 1;
    const bool column_vector = b.size() == 1;
    if (row_vector) a.insert(a.begin(), 1);
    if (column_vector) b.push_back(1);
    // ONNX's own spelling is taken too.
    transposed_a = operation.Integer("trans_a", operation.Integer("transA", 0)) != 0;
    transposed_b =
        operation.name == "dense" || operation.Integer("trans_b", operation.Integer("transB", 0)) != 0;
    rows = a.rbegin()[transposed_a ? 0 : 1];
    terms = a.rbegin()[transposed_a ? 1 : 0];
    columns = b.rbegin()[transposed_b ? 1 : 0];
    Require(operation, terms == b.rbegin()[transposed_b ? 0 : 1], "the inner sizes of {} differ", shapes);
    batch_a.assign(a.begin(), a.end() - 2);
    batch_b.assign(b.begin(), b.end() - 2);
    result = batch = Broadcast(operation, batch_a, batch_b);
    if (!row_vector) result.push_back(rows);
    if (!column_vector) result.push_back(columns);
    if (gemm) alpha = operation.Real("alpha", 1);
    if (gemm) beta = operation.Real("beta", 1);
    if (operation.inputs.size() > 2) {
      const Shape& c = operation.inputs[2].shape;
      Require(operation, Broadcast(operation, c, result) == result, "the bias {} does not suit the result {}",
              ToString(c), ToString(result));
      addend_strides = BroadcastStrides(c, result);
    }
  }

  bool transposed_a;
  bool transposed_b;
  int64_t rows;
  int64_t terms;
  int64_t columns;
  Shape batch_a, batch_b, batch, result;
  Shape addend_strides = {0, 0};
  double alpha = 1;
  double beta = 1;
};

// to[rows, columns] from `from`, in blocks so that a transposed source stays in cache.
template <typename T>
void CopyMatrix(const T* from, int64_t row_stride, int64_t column_stride, int64_t rows, int64_t columns,
                T* to) {
  const int64_t block = column_stride == 1 ? columns : 16;
  for (int64_t first = 0; first < columns; first += block) {
    const int64_t last = std::min(columns, first + block);
    for (int64_t i = 0; i < rows; ++i) {
      for (int64_t j = first; j < last; ++j) to[i * columns + j] = from[i * row_stride + j * column_stride];
    }
  }
}

template <typename T>
void MultiplyMatrices(Call& call, const MatrixProblem& problem, const Sum& sum) {
  const int64_t rows = problem.rows;
  const int64_t terms = problem.terms;
  const Elements<T> a(call.inputs[0]);
  const Elements<T> b(call.inputs[1]);
  Product<T> product(call, sum, rows, problem.beta);
  Walk walk_a(problem.batch, BroadcastStrides(problem.batch_a, problem.batch));
  Walk walk_b(problem.batch, BroadcastStrides(problem.batch_b, problem.batch));
  const int64_t width = std::min(product.tile_columns(), problem.columns);
  std::vector<T> turned(problem.transposed_a ? rows * terms : 0);
  std::vector<T> tile(terms * width);
  const int64_t term_stride = problem.transposed_b ? 1 : problem.columns;
  const int64_t column_stride = problem.transposed_b ? terms : 1;
  for (int64_t matrix = 0, count = ElementCount(problem.batch); matrix < count; ++matrix) {
    const T* left = a.data() + walk_a.Next() * rows * terms;
    const T* right = b.data() + walk_b.Next() * terms * problem.columns;
    if (problem.transposed_a) CopyMatrix(left, 1, rows, rows, terms, turned.data());
    product.SetLeft(problem.transposed_a ? turned.data() : left);
    for (int64_t first = 0; first < problem.columns; first += width) {
      const int64_t columns = std::min(width, problem.columns - first);
      CopyMatrix(right + first * column_stride, term_stride, column_stride, terms, columns, tile.data());
      product.PutTile(
          tile.data(), columns,
          {matrix * rows * problem.columns + first, problem.columns, first * problem.addend_strides[1],
           problem.addend_strides[0], problem.addend_strides[1]});
    }
  }
}

std::vector<TensorType> MatrixTypes(const Operation& operation) {
  if (operation.name == "matmul") operation.AllowOnly({});
  if (operation.name == "dense") operation.AllowOnly({"activation", "alpha"});
  if (operation.name == "gemm") {
    operation.AllowOnly({"alpha", "beta", "trans_a", "trans_b", "transA", "transB", "activation"});
    Require(operation, operation.Text("activation", "none") != "leaky_relu",
            "'alpha' scales the product, so the activation cannot be leaky_relu");
  }
  const Activation checked(operation);
  return Shaped(operation, MatrixProblem(operation).result);
}

void ComputeMatrix(Call& call) {
  const MatrixProblem problem(call.operation);
  const Sum sum = ProductSum(call, problem.terms, problem.alpha, problem.beta);
  WithProductType(call, sum, [&](auto zero) { MultiplyMatrices<decltype(zero)>(call, problem, sum); });
}

SumShape MatrixSum(const Operation& operation, const Method& /*method*/) {
  const MatrixProblem problem(operation);
  SumShape sum = {.terms = problem.terms, .factors = {0, 1}};
  if (operation.inputs.size() > 2) sum.addends = {2};
  sum.scaled = SpreadOf(problem.alpha).levels() > 1 || SpreadOf(problem.beta).levels() > 1;
  return sum;
}

}  // namespace

void AddMatrixOperators(OperatorTable& table) {
  table["matmul"] = table["gemm"] = table["dense"] = {MatrixTypes, ComputeMatrix, true, MatrixSum};
}

}  // namespace kcheck::reference
