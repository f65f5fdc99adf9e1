// What a launch has done with its arguments' memory, for the checks of the host's side.
#pragma once

#include "devices/emulator/scheduler/kernel.h"

namespace kcheck::emulator {

std::vector<ArgumentUse> RoomForTouches(std::span<const Argument> arguments);
// `touches` is that room once the launch has run, or empty.
std::vector<ArgumentUse> UsesOf(const KernelPlan& plan, std::span<const Argument> arguments,
                                std::vector<ArgumentUse> touches);

}  // namespace kcheck::emulator
