#include "core/test.h"

namespace kcheck {

std::vector<Expression> Constants(const Shape& sizes) { return {sizes.begin(), sizes.end()}; }

LaunchSpec SpecOf(const Launch& launch) {
  LaunchSpec spec{.kernel = launch.kernel,
                  .global = Constants(launch.global),
                  .local = Constants(launch.local),
                  .offset = Constants(launch.offset)};
  for (const Argument& argument : launch.args) {
    ArgumentSpec& given = spec.args.emplace_back(ArgumentSpec{.argument = argument});
    if (argument.kind == Argument::Kind::kLocal) {
      given.sizes = Constants({argument.size});
      given.argument.element.reset();
    } else if (argument.kind == Argument::Kind::kBuffer && argument.size > 0) {
      given.sizes = Constants({argument.offset, argument.size});
    }
  }
  return spec;
}

}  // namespace kcheck
