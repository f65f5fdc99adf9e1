// Which board the emulator is to be.
#pragma once

#include <string>

namespace kcheck::emulator::api {

// As JSON; empty for the generous device. Throws InputError.
std::string WantedProfile();

}  // namespace kcheck::emulator::api
