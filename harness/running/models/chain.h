// A whole model on one device: each layer is fed what the device gave for the layers before it.
#pragma once

#include "harness/running/models/network.h"
#include "harness/running/trial.h"

namespace kcheck {

Test ChainTest(Network network, const Location& where);

// Stops at the first layer that fails, or whose output is not right for the inputs that it was given.
Trial RunChain(const Network& network, const Variant& variant, const Target& target, Workshop& workshop,
               Bench& bench);

}  // namespace kcheck
