// Hands the values of gangs that wait at a collective to Combine, and its results back.
#pragma once

#include "devices/emulator/checks/state.h"

namespace kcheck::emulator {

// `gangs` are a work-group or sub-group, of which those take part that wait where `first` does. `lanes` is
// room to work in.
void RunCollective(const Gang& first, std::span<Gang> gangs, std::vector<Lane>& lanes);

}  // namespace kcheck::emulator
