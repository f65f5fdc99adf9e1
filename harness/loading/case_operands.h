// The `inputs` and `outputs` of an operator that is a reference.
#pragma once

#include "core/operand.h"
#include "harness/loading/case_reader.h"

namespace kcheck {

OperandSpecs ReadOperands(const Yaml& reference, Test& test);

}  // namespace kcheck
