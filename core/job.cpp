#include "core/job.h"

namespace kcheck {

Argument BufferArgument(int buffer) { return {.kind = Argument::Kind::kBuffer, .buffer = buffer}; }

Argument ScalarArgument(std::string name, ElementType type, double value) {
  return {.kind = Argument::Kind::kScalar,
          .name = std::move(name),
          .bytes = *FromDoubles({type, {}}, {&value, 1}).data,
          .element = type};
}

}  // namespace kcheck
