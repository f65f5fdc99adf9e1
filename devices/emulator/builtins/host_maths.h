// The maths that the host's libm does, in double.
#pragma once

#include <span>
#include <string_view>

#include "devices/emulator/builtins_contract.h"

namespace kcheck::emulator::builtins {

// A function's name is this and then the built-in's. It takes one or two doubles and gives a double.
inline constexpr std::string_view kHostMathsPrefix = "__kcheck_libm_";

std::span<const HostFunction> HostMaths();

}  // namespace kcheck::emulator::builtins
