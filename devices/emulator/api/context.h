// Contexts. With one device, a context only says which objects belong together.
#pragma once

#include <atomic>

#include "core/portable/replay_link.h"
#include "devices/emulator/api/object.h"

namespace kcheck::emulator::api {

struct Context : Object<Context, _cl_context, CL_INVALID_CONTEXT> {
  Properties<cl_context_properties> properties;
  void* user = nullptr;                                    // For its callbacks.
  std::atomic<const ReplayCalls*> replay_calls = nullptr;  // The recorder's, where there is one.
  DestructorCallbacks on_destruction;

  // What a kernel has printed goes to the standard output. With cl_arm_printf it goes only to the callback.
  void Print(const std::string& text) const;
};

}  // namespace kcheck::emulator::api
