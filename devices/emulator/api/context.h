// Contexts. With one device, a context only says which objects belong together.
#pragma once

#include "devices/emulator/api/object.h"

namespace kcheck::emulator::api {

struct Context : Object<Context, _cl_context, CL_INVALID_CONTEXT> {
  Properties<cl_context_properties> properties;
  DestructorCallbacks on_destruction;

  // What a kernel has printed goes to the standard output, or to the callback of cl_arm_printf.
  void Print(const std::string& text) const;
};

}  // namespace kcheck::emulator::api
