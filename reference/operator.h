// What each operator tells the reference. Each file in operators/ adds one family to the table.
#pragma once

#include <fmt/core.h>

#include <functional>
#include <map>

#include "core/error.h"
#include "reference/output.h"

namespace kcheck::reference {

// One evaluation of an operation whose types have been checked.
struct Call {
  // Throws InputError where an integer result would rest on integers that a double cannot hold.
  std::vector<double> Reals(size_t input) const;
  std::vector<Wide> Integers(size_t input) const;
  // `Number` is double or Wide.
  template <typename Number>
  std::vector<Number> Numbers(size_t input) const {
    if constexpr (std::is_same_v<Number, Wide>) {
      return Integers(input);
    } else {
      return Reals(input);
    }
  }
  const Shape& shape(size_t input) const { return operation.inputs[input].shape; }
  // An operand as the device may read it, where that is not as it is.
  bool MayFlush(double operand) const { return std::fabs(operand) < precision.flushed && operand != 0; }

  const Operation& operation;
  std::vector<Tensor> inputs;
  std::vector<TensorType> types;  // Of the outputs, as the operator has them.
  std::vector<Output> outputs;
  Arithmetic arithmetic;
  Precision precision;
  bool integers = false;       // No input or output is a float.
  bool single_answer = false;  // Of several right answers, give ONNX's.
};

// The longest sum in an operation, for choosing inputs that make it exact.
struct SumShape {
  int64_t terms = 0;
  std::vector<size_t> factors;  // The inputs whose product is a term.
  std::vector<size_t> addends;
  bool scaled = false;       // The sum is multiplied by a number that rounds.
  bool exponential = false;  // A term is exp of the one factor.
  double growth = 1;         // How many more steps of the grid the algorithm needs than a plain sum.
};

struct Operator {
  // Checks the inputs and attributes.
  std::function<std::vector<TensorType>(const Operation&)> types;
  std::function<void(Call&)> compute;
  bool propagates_nan = false;
  std::function<SumShape(const Operation&, const Method&)> sum;
  // Changes the defaults of the inputs' types.
  std::function<void(const Operation&, std::vector<Fill>&)> fills;
  // Where it gives any, they stand in for the inputs that make `sum` exact.
  std::function<std::optional<std::vector<Fill>>(const Operation&, std::vector<Fill>, const Arithmetic&)>
      telling_fills;
};

using OperatorTable = std::map<std::string, Operator, std::less<>>;
void AddUnaryOperators(OperatorTable& table);
void AddBroadcastingOperators(OperatorTable& table);
void AddMatrixOperators(OperatorTable& table);
void AddConvolutions(OperatorTable& table);
void AddPoolings(OperatorTable& table);
void AddReductions(OperatorTable& table);
void AddSoftmaxes(OperatorTable& table);
void AddNormalizations(OperatorTable& table);
void AddLayoutOperators(OperatorTable& table);
void AddSelections(OperatorTable& table);
void AddResize(OperatorTable& table);
void AddBoxOperators(OperatorTable& table);
void AddOrderings(OperatorTable& table);
void AddNms(OperatorTable& table);
void AddQuantizingOperators(OperatorTable& table);
void AddQuantizedProducts(OperatorTable& table);
void AddRotaryEmbedding(OperatorTable& table);
void AddAttention(OperatorTable& table);
void AddScans(OperatorTable& table);
void AddScatters(OperatorTable& table);

// Throws InputError for an unknown name.
const Operator& FindOperator(const Operation& operation);

template <typename... Values>
void Require(const Operation& operation, bool holds, fmt::format_string<Values...> message,
             Values&&... values) {
  if (!holds) throw InputError(operation.name + ": " + fmt::format(message, std::forward<Values>(values)...));
}

// One output, of the first input's type.
inline std::vector<TensorType> Shaped(const Operation& operation, Shape shape) {
  return {{operation.inputs[0].element, std::move(shape)}};
}
// long, or int where `index_type` says so.
ElementType IndexType(const Operation& operation);

// Values in (low, high], all different where the type has that many, in a seeded order.
Fill DistinctFill(const TensorType& type, double low, double high);

}  // namespace kcheck::reference
