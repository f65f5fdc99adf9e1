// Maps. The host gets a copy, which goes back at the unmap, so that nothing works which a driver need not
// allow.
#pragma once

#include "devices/emulator/api/boxes.h"
#include "devices/emulator/api/queue.h"

namespace kcheck::emulator::api {

// Submits `command`. An image's rows are further apart than they need be.
Rows Map(Command& command, const Box& box, cl_map_flags flags, cl_bool blocking);
// Refuses a pointer that no map of `whole` gave.
void Unmap(Command& command, const Box& whole, const void* mapped);
cl_uint MapCount(const MemoryObject& object);

}  // namespace kcheck::emulator::api
