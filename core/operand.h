// Which buffer an operator's input or output is, and how its elements lie there.
#pragma once

#include <string>
#include <vector>

#include "core/expression.h"

namespace kcheck {

// One level of a layout: an axis of the operator's tensor, or a part of one.
struct LayoutLevel {
  enum class Part { kWhole, kBlocks, kWithinBlock };  // `c`, `c/4` and `c%4`.

  int64_t axis = 0;  // From the end, where it is negative.
  Part part = Part::kWhole;
  Expression block = Expression(1);
};

struct OperandSpec {
  Location where;
  std::string buffer;
  std::vector<Expression> shape;    // The operator's. Empty where it follows from the buffer's.
  std::vector<LayoutLevel> layout;  // The outermost first. Axes that it leaves out lie outside all of these.
  std::vector<Expression> offset;   // None, or the elements before the first.

  bool is_plain() const { return shape.empty() && layout.empty() && offset.empty(); }
};

// In the operator's order. An empty list leaves that side to the buffers' roles.
struct OperandSpecs {
  std::vector<OperandSpec> inputs;
  std::vector<OperandSpec> outputs;
};

}  // namespace kcheck
