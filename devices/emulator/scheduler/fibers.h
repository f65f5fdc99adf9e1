// Each gang of a kernel that waits has a stack of its own, so that a wait is a plain call. Coroutines would
// take time to compile that grows with the square of their waits.
#pragma once

#include <boost/context/detail/fcontext.hpp>

#include "devices/emulator/checks/state.h"

namespace kcheck::emulator {

// Boost's class for fibers unwinds one that has not ended, which compiled kernels do not allow.
namespace fcontext = boost::context::detail;

// From the scheduler to the gang, or back.
inline void SwitchFiber(Gang& gang) { gang.context = fcontext::jump_fcontext(gang.context, &gang).fctx; }

// The first switch to the gang then calls `kBody` with it.
template <auto kBody>
void StartFiber(Gang& gang, std::span<std::byte> stack) {
  gang.context =
      fcontext::make_fcontext(stack.data() + stack.size(), stack.size(), [](fcontext::transfer_t from) {
        Gang& started = *static_cast<Gang*>(from.data);
        started.context = from.fctx;
        kBody(started);
        started.waits_at = started.operation = 0;
        SwitchFiber(started);
      });
}

}  // namespace kcheck::emulator
