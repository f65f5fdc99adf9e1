// Small pieces of OpenCL C that many operators use: vectors and fused activations.
#include "kernels/formulas.h"

#include <fmt/core.h>

namespace kcheck::kernels {

void DefineVectors(Program& program) {
  const int64_t lanes = program.Knob("VECTOR");
  const bool scalar = lanes == 1;
  program.Define("realv", scalar ? "real" : fmt::format("{}{}", Name(program.real()), lanes));
  program.Define("VLOAD(pointer)", scalar ? "(*(pointer))" : fmt::format("vload{}(0, pointer)", lanes));
  program.Define("VSTORE(value, pointer)",
                 scalar ? "(*(pointer) = (value))" : fmt::format("vstore{}(value, 0, pointer)", lanes));
}

void IncludeFormula(Program& program, const std::string& signature, const std::string& name) {
  const std::string body = Substitute(SourceOf("formulas.cl:" + name), {{"BUILT_IN", name}});
  program.Include("formulas.cl:function", {{"SIGNATURE", signature}, {"BODY", body}});
}

void IncludeActivation(Program& program) {
  const Operation& operation = program.operation();
  Names choices = {"none", "relu", "relu6", "sigmoid", "tanh"};
  if (operation.name != "gemm") choices.emplace_back("leaky_relu");  // gemm has its own `alpha`.
  const std::string name = Choice(operation, "activation", choices);
  if (name != "none" && name != "relu" && name != "relu6") RequireFloats(operation);
  if (name == "leaky_relu") program.DefineReal("ALPHA", operation.Real("alpha", 0.01));
  IncludeFormula(program, "real activate(real x)", name == "none" ? "identity" : name);
}

void RequireFloats(const Operation& operation) {
  for (const TensorType& input : operation.inputs) {
    Require(operation, IsFloat(input.element),
            fmt::format("the inputs must be half, float or double, not {}", Name(input.element)));
  }
}

void RequireOneType(const Operation& operation) {
  for (const TensorType& input : operation.inputs) {
    Require(operation, input.element == operation.inputs[0].element, "the inputs must be of one type");
  }
}

}  // namespace kcheck::kernels
