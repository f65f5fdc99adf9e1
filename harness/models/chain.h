// A whole model on one device: each layer is fed what the device gave for the layers before it.
#pragma once

#include "harness/models/network.h"
#include "harness/running/kernel_trial.h"

namespace kcheck {

Test ChainTest(Network network, const Location& where);

// Stops at the first layer that fails, or whose output is not right for the inputs that it was given.
std::unique_ptr<Subject> MakeChainSubject(const Network& network, const Variant& variant,
                                          const TrialContext& context);

}  // namespace kcheck
