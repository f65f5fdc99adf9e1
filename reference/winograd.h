// The error of a 3 x 3 convolution that is computed by Winograd's F(2 x 2, 3 x 3) or F(4 x 4, 3 x 3).
#pragma once

#include "reference/operator.h"
#include "reference/sums.h"
#include "reference/window.h"

namespace kcheck::reference {

// Whether the method names Winograd, and the window is one that it can compute.
bool UsesWinograd(const Method& method, const Window& window);

// One for each output. Tiles start at the first output.
std::vector<float> WinogradErrors(const Call& call, const Window& window, const Sum& sum);

}  // namespace kcheck::reference
