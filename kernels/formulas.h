// Small pieces of OpenCL C that many operators use: vectors and fused activations.
#pragma once

#include "kernels/program.h"

namespace kcheck::kernels {

// `realv`, VLOAD(pointer) and VSTORE(value, pointer), by the VECTOR knob.
void DefineVectors(Program& program);

// A function whose body is a part of formulas.cl.
void IncludeFormula(Program& program, const std::string& signature, const std::string& name);

// `real activate(real)`, by the `activation` attribute.
void IncludeActivation(Program& program);

void RequireFloats(const Operation& operation);
void RequireOneType(const Operation& operation);

}  // namespace kcheck::kernels
