#include "core/schedule.h"

#include <algorithm>

namespace kcheck {

std::string ToString(const KnobValues& values) {
  std::string text;
  for (const auto& [name, value] : values) text += (text.empty() ? "" : " ") + name + "=" + ToString(value);
  return text;
}

KnobValues Space::ValuesOf(const Schedule& schedule) const {
  KnobValues values;
  for (size_t i = 0; i < knobs.size(); ++i) values.emplace_back(knobs[i].name, knobs[i].values[schedule[i]]);
  return values;
}

Bindings Space::Bind(const Schedule& schedule) const {
  Bindings bindings = params;
  for (auto& [name, value] : ValuesOf(schedule)) bindings[name] = std::move(value);
  return bindings;
}

bool Space::Allows(const Schedule& schedule) const {
  if (where.empty()) return true;
  const Bindings bindings = Bind(schedule);
  return std::all_of(where.begin(), where.end(),
                     [&](const Expression& rule) { return rule.Evaluate(bindings) != 0; });
}

}  // namespace kcheck
