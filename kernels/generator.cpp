// Finds an operator among the families, checks its schedule and hands the work to it.
#include "kernels/generator.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/text.h"
#include "kernels/operator.h"

namespace kcheck::kernels {

#define KCHECK_FAMILY(family)        \
  namespace family {                 \
  std::vector<Operator> Operators(); \
  }
#include "families.inc"
#undef KCHECK_FAMILY

namespace {

// Far above any device, and low enough that products of knobs cannot overflow.
constexpr int64_t kMaxKnobValue = 16384;

const std::map<std::string, Operator>& Registry() {
  static const std::map<std::string, Operator> registry = [] {
    std::map<std::string, Operator> all;
#define KCHECK_FAMILY(family) \
  for (const Operator& entry : family::Operators()) all.emplace(entry.name, entry);
#include "families.inc"
#undef KCHECK_FAMILY
    return all;
  }();
  return registry;
}

const Operator& FindOperator(const Operation& operation) {
  const auto found = Registry().find(operation.name);
  if (found == Registry().end()) throw InputError(UnknownName("operator", operation.name, OperatorNames()));
  for (const TensorType& input : operation.inputs) RequireIndexable(operation, input);
  return found->second;
}

// Sizes may come from outside the knob's list; choices between forms of the code may not.
void CheckKnobValue(const Knob& knob, const Value& value) {
  if (std::find(knob.values.begin(), knob.values.end(), value) != knob.values.end()) return;
  const auto* least = std::get_if<int64_t>(&knob.values.front());
  if (least == nullptr || knob.name == "VECTOR" || knob.name == "WINOGRAD") {
    std::vector<std::string> choices;
    choices.reserve(knob.values.size());
    for (const Value& choice : knob.values) choices.push_back(ToString(choice));
    throw InputError(
        fmt::format("{} cannot be {}; choose from {}", knob.name, ToString(value), Join(choices, ", ")));
  }
  const int64_t lowest = std::min<int64_t>(*least, 1);
  const auto* number = std::get_if<int64_t>(&value);
  if (number == nullptr || *number < lowest || *number > kMaxKnobValue) {
    throw InputError(fmt::format("{} cannot be {}; give a whole number from {} to {}", knob.name,
                                 ToString(value), lowest, WithCommas(kMaxKnobValue)));
  }
}

// The operator's own knobs, in their order.
KnobValues CheckedSchedule(const Operator& entry, const Operation& operation, const Bindings& schedule) {
  const ScheduleSpace space = entry.space(operation);
  KnobValues values;
  for (const Knob& knob : space.knobs) {
    const Value& value = (schedule.contains(knob.name) ? schedule : space.defaults).at(knob.name);
    CheckKnobValue(knob, value);
    values.emplace_back(knob.name, value);
  }
  return values;
}

}  // namespace

std::vector<std::string> OperatorNames() {
  std::vector<std::string> names;
  for (const auto& [name, entry] : Registry()) names.push_back(name);
  return names;
}

ScheduleSpace SpaceOf(const Operation& operation) { return FindOperator(operation).space(operation); }

Generated Generate(const Operation& operation, const Bindings& schedule) {
  const Operator& entry = FindOperator(operation);
  Program program(operation, CheckedSchedule(entry, operation, schedule));
  entry.generate(program);
  return program.Finish();
}

Operation Reduced(const Operation& operation, const Bindings& schedule) {
  const Operator& entry = FindOperator(operation);
  Operation reduced = operation;
  if (entry.reduce != nullptr) {
    Generate(operation, schedule);  // So that only sound operations are shrunk.
    const KnobValues values = CheckedSchedule(entry, operation, schedule);
    entry.reduce(reduced, Bindings(values.begin(), values.end()));
  }
  return reduced;
}

}  // namespace kcheck::kernels
