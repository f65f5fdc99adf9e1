// The schedule for operators whose output elements are each computed alone.
#pragma once

#include "kernels/operator.h"

namespace kcheck::kernels {

ScheduleSpace MapSpace(const Operation& operation);
// With LAYOUT and PRECISION, for operators that use StoredInput.
ScheduleSpace StoredMapSpace(const Operation& operation);

struct Map {
  Names reads;
  TensorType output;
  // Where `static ... element(${INPUT_PARAMETERS}, int i)` is defined, or else
  std::string place;
  // C for element `i`.
  std::string element;
  std::string name = "y";
  Bindings words;  // For the text at `place`.
};
// Declares the output and adds the kernel that fills it.
void AddMap(Program& program, const Map& map);

// Shrinks all axes of all inputs; equal sizes stay equal.
void ReduceEveryAxis(Operation& operation, const Bindings& schedule);

}  // namespace kcheck::kernels
