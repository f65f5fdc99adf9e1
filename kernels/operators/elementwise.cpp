// Elementwise operators, with broadcasting. Their formulas are in cl/formulas.cl.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numbers>

#include "core/text.h"
#include "kernels/formulas.h"
#include "kernels/map.h"
#include "kernels/storage.h"

namespace kcheck::kernels::elementwise {
namespace {

constexpr size_t kMany = SIZE_MAX;

enum Trait {
  kFloats = 1,   // It has no meaning for integers.
  kBoolean = 2,  // It gives 0 or 1.
  kSmooth = 4,   // Mobile runtimes pack it; rounding its input to half moves the result only a little.
};

struct Formula {
  std::string_view names;
  size_t inputs;
  int traits;
  std::vector<std::pair<std::string, double>> attributes;  // With their defaults; they become macros.
};

const std::map<std::string, Formula>& Formulas() {
  static const auto formulas = [] {
    const std::vector<Formula> table = {
        {"identity relu relu6 abs neg", 1, kSmooth},
        {"sign", 1, 0},
        {"sigmoid tanh exp log sqrt reciprocal erf softplus softsign hard_swish gelu mish", 1,
         kFloats | kSmooth},
        {"floor ceil round sin cos tan asin acos atan sinh cosh asinh acosh atanh", 1, kFloats},
        {"clip", 1, kSmooth, {{"min", -HUGE_VAL}, {"max", HUGE_VAL}}},
        {"leaky_relu", 1, kFloats | kSmooth, {{"alpha", 0.01}}},
        {"elu celu", 1, kFloats | kSmooth, {{"alpha", 1}}},
        {"selu",
         1,
         kFloats | kSmooth,
         {{"alpha", 1.67326319217681884765625}, {"gamma", 1.05070102214813232421875}}},
        {"hard_sigmoid", 1, kFloats | kSmooth, {{"alpha", 0.2}, {"beta", 0.5}}},
        {"thresholded_relu", 1, kFloats, {{"alpha", 1}}},
        {"shrink", 1, 0, {{"lambd", 0.5}, {"bias", 0}}},
        {"is_nan", 1, kFloats | kBoolean},
        {"is_inf", 1, kFloats | kBoolean, {{"detect_negative", 1}, {"detect_positive", 1}}},
        {"not", 1, kBoolean},
        {"add sub mul div prelu", 2, kSmooth},
        {"pow", 2, 0},
        {"mod", 2, 0, {{"fmod", 0}}},
        {"equal less greater less_or_equal greater_or_equal and or xor", 2, kBoolean},
        {"max min sum", kMany, kSmooth},
        {"mean", kMany, kFloats | kSmooth},
    };
    std::map<std::string, Formula> all;
    for (const Formula& formula : table) {
      for (const std::string& name : SplitWords(formula.names)) all.emplace(name, formula);
    }
    return all;
  }();
  return formulas;
}

// Declares the inputs, and gives the map with C for each input's element in `operands`.
Map BroadcastInputs(Program& program, Names& operands) {
  const Operation& operation = program.operation();
  Map map{.output = operation.inputs[0]};
  for (const TensorType& input : operation.inputs) {
    map.output.shape = Broadcast(operation, map.output.shape, input.shape);
  }
  RequireIndexable(operation, map.output);
  for (const TensorType& input : operation.inputs) {
    const std::string name = fmt::format("x{}", map.reads.size());
    StoredInput(program, name);
    map.reads.push_back(name);
    operands.push_back(fmt::format("{}_LOAD({})", MacroPrefix(name),
                                   BroadcastIndex(operation, "i", input.shape, map.output.shape)));
  }
  return map;
}

// Defines the attributes' macros, and gives the name of the part of formulas.cl to use.
std::string Specialise(Program& program, const Formula& formula) {
  const Operation& operation = program.operation();
  const std::string& name = operation.name;
  Names allowed;
  for (const auto& [key, fallback] : formula.attributes) {
    allowed.push_back(key);
    program.DefineReal(MacroPrefix(key), operation.Real(key, fallback));
  }
  if (name == "add") allowed = {"activation", "alpha"};
  if (name == "gelu") allowed = {"approximate"};
  operation.AllowOnly(allowed);
  if (name == "gelu") {
    if (Choice(operation, "approximate", {"none", "tanh"}) == "none") {
      program.DefineReal("SQRT_HALF", std::sqrt(0.5));
      return name;
    }
    program.DefineReal("SQRT_2_OVER_PI", std::sqrt(2 / std::numbers::pi));
    program.DefineReal("CUBIC", 0.044715);
    return "gelu_tanh";
  }
  const bool differs = name == "div" || name == "pow" || name == "mod";
  return differs && !IsFloat(program.real()) ? name + "_integers" : name;
}

void Apply(Program& program) {
  const Operation& operation = program.operation();
  const Formula& formula = Formulas().at(operation.name);
  operation.RequireInputs(formula.inputs == kMany ? 1 : formula.inputs, formula.inputs);
  if ((formula.traits & kFloats) != 0) RequireFloats(operation);
  if (operation.name == "pow") {
    program.ComputeIn(std::max(operation.inputs[0].element, operation.inputs[1].element));
  } else {
    RequireOneType(operation);
  }
  const bool boolean = (formula.traits & kBoolean) != 0;
  Names operands;
  Map map = BroadcastInputs(program, operands);
  IncludeFormula(
      program,
      fmt::format("{} apply(real x{})", boolean ? "uchar" : "real", formula.inputs == 1 ? "" : ", real y"),
      Specialise(program, formula));
  map.element = formula.inputs == 1 ? "apply(" + operands[0] + ")" : operands[0];
  for (size_t i = 1; i < operands.size(); ++i)
    map.element = fmt::format("apply({}, {})", map.element, operands[i]);
  if (operation.name == "mean") map.element += fmt::format(" / {}", operands.size());
  if (operation.Has("activation")) {
    IncludeActivation(program);
    map.element = "activate(" + map.element + ")";
  }
  if (boolean) {
    map.output.element = ElementType::kUchar;
  } else if (IsFloat(program.real()) && !IsFloat(map.output.element)) {
    // pow may be a little under a whole power, which must not truncate to the integer below.
    map.element = fmt::format("{0} * (1 + 16 * {1})", map.element,
                              program.real() == ElementType::kDouble ? "DBL_EPSILON" : "FLT_EPSILON");
  }
  AddMap(program, map);
}

void Where(Program& program) {
  const Operation& operation = program.operation();
  operation.AllowOnly({});
  operation.RequireInputs(3, 3);
  const ElementType type = operation.inputs[1].element;
  Require(operation, type == operation.inputs[2].element, "the last two inputs must be of one type");
  program.ComputeIn(type);
  Names operands;
  Map map = BroadcastInputs(program, operands);
  map.output.element = type;
  map.element = fmt::format("{} != 0 ? {} : {}", operands[0], operands[1], operands[2]);
  AddMap(program, map);
}

void Cast(Program& program) {
  const Operation& operation = program.operation();
  operation.AllowOnly({"to"});
  operation.RequireInputs(1, 1);
  const std::string to = operation.Text("to", "");
  const std::optional<ElementType> type = FromName<ElementType>(to);
  if (!type && to != "bool") throw InputError("cast: 'to' must name a type, such as float or int");
  program.Input("x");
  AddMap(program, {.reads = {"x"},
                   .output = {type.value_or(ElementType::kUchar), operation.inputs[0].shape},
                   .element = type ? "X_LOAD(i)" : "X_LOAD(i) != 0"});
}

}  // namespace

std::vector<Operator> Operators() {
  std::vector<Operator> operators = {{"where", MapSpace, Where, ReduceEveryAxis},
                                     {"cast", MapSpace, Cast, ReduceEveryAxis}};
  for (const auto& [name, formula] : Formulas()) {
    operators.push_back(
        {name, (formula.traits & kSmooth) != 0 ? StoredMapSpace : MapSpace, Apply, ReduceEveryAxis});
  }
  return operators;
}

}  // namespace kcheck::kernels::elementwise
