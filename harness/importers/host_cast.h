// A tensor in another type, for a node that computes in one that its inputs do not have.
#pragma once

#include "harness/importers/lowering.h"

namespace kcheck::importers {

// Makes that input of `step` one of `element`, by a step on the host that is added to `before`.
inline void CastOnHost(Step& step, size_t input, ElementType element, std::vector<Step>& before) {
  if (step.operation.inputs[input].element == element) return;
  const std::string name = step.outputs[0] + " input " + std::to_string(input);
  before.push_back(
      {.inputs = {step.inputs[input]}, .outputs = {name}, .on_host = [element](const Tensor& given) {
         return FromDoubles({element, given.type.shape}, ToDoubles(given));
       }});
  step.inputs[input] = name;
  step.operation.inputs[input].element = element;
}

}  // namespace kcheck::importers
