// What a family of operators provides, and the knobs that families share.
#pragma once

#include <string>
#include <vector>

#include "kernels/generator.h"
#include "kernels/program.h"

namespace kcheck::kernels {

struct Operator {
  std::string name;
  ScheduleSpace (*space)(const Operation& operation);
  void (*generate)(Program& program);
  // Shrinks the operation for a simulator. Without it, the operation stays as it is.
  void (*reduce)(Operation& operation, const Bindings& schedule) = nullptr;
};

void AddKnob(ScheduleSpace& space, const std::string& name, std::vector<Value> values, Value preset);
void AddRule(ScheduleSpace& space, std::string_view rule);

// The least power of two that covers `size`, up to `most`.
int64_t Covering(int64_t size, int64_t most);

// A size of at most two blocks that leaves the same remainder as `size`.
int64_t KeepingEdge(int64_t size, int64_t block);

// The product of these knobs' values.
int64_t KnobProduct(const Bindings& schedule, const std::vector<std::string>& names);

}  // namespace kcheck::kernels
