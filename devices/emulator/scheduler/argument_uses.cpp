#include "devices/emulator/scheduler/argument_uses.h"

namespace kcheck::emulator {

std::vector<ArgumentUse> RoomForTouches(std::span<const Argument> arguments) {
  std::vector<ArgumentUse> touches;
  for (const Argument& argument : arguments) {
    const auto room = [&] {
      return argument.memory != nullptr ? ByteSet::Within(argument.offset, argument.offset + argument.size)
                                        : ByteSet();
    };
    touches.push_back({room(), room()});
  }
  return touches;
}

std::vector<ArgumentUse> UsesOf(const KernelPlan& plan, std::span<const Argument> arguments,
                                std::vector<ArgumentUse> touches) {
  const bool were_noted = !touches.empty();
  touches.resize(arguments.size());
  for (const RegionInfo& region : plan.regions) {
    const bool is_buffer = region.kind == RegionInfo::Kind::kArgument;
    if ((!is_buffer && region.kind != RegionInfo::Kind::kImage) || arguments[region.index].memory == nullptr)
      continue;
    const Argument& argument = arguments[region.index];
    ArgumentUse& use = touches[region.index];
    if (were_noted) {
      use.read.Seal();
      use.written.Seal();
    } else {
      use.read = {argument.offset, argument.offset + argument.size};
      if (region.written) use.written = use.read;
    }
    if (is_buffer && region.element_bytes != 0) use.alignment = region.element_bytes;
  }
  return touches;
}

}  // namespace kcheck::emulator
