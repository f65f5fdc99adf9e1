// Knobs, the space of schedules that they span, and one point in it.
#pragma once

#include <string>
#include <utility>
#include <vector>

#include "core/expression.h"

namespace kcheck {

struct Knob {
  std::string name;
  std::vector<Value> values;  // Ordered: neighbours are one step apart.
};

// For each knob of a space, an index into its values.
using Schedule = std::vector<int>;

// Knobs by name, in the order in which they were declared.
using KnobValues = std::vector<std::pair<std::string, Value>>;
// "WG=16 TILE=4".
std::string ToString(const KnobValues& values);

struct Space {
  std::vector<Knob> knobs;
  Bindings params;
  std::vector<Expression> where;

  KnobValues ValuesOf(const Schedule& schedule) const;
  // The params and the knobs.
  Bindings Bind(const Schedule& schedule) const;
  // Whether every `where` rule holds. Throws what the rules throw.
  bool Allows(const Schedule& schedule) const;
};

}  // namespace kcheck
