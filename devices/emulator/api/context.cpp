#include "devices/emulator/api/context.h"

#include <cstdio>

#include "core/portable/emulator_link.h"
#include "devices/emulator/api/extensions.h"
#include "devices/emulator/api/lacks.h"
#include "devices/emulator/api/platform.h"
#include "devices/emulator/api/qualcomm.h"

namespace kcheck::emulator::api {
namespace {

using ContextCallback = void(CL_CALLBACK*)(const char*, const void*, size_t, void*);

cl_context NewContext(const cl_context_properties* list, ContextCallback notify, void* user) {
  Require(notify != nullptr || user == nullptr, CL_INVALID_VALUE, "user_data is given without a callback");
  const auto properties = ReadProperties(
      Place::kContextProperty, list,
      {CL_CONTEXT_PLATFORM, CL_CONTEXT_INTEROP_USER_SYNC, KC_CONTEXT_ALWAYS_PRINTS}, CL_INVALID_PROPERTY);
  const auto own = reinterpret_cast<cl_context_properties>(ThePlatform());
  Require(properties.Get(CL_CONTEXT_PLATFORM, own) == own, CL_INVALID_PLATFORM,
          "CL_CONTEXT_PLATFORM is not the device's platform");
  Require(properties.Get(CL_CONTEXT_INTEROP_USER_SYNC, CL_TRUE) >> 1 == 0, CL_INVALID_PROPERTY,
          "CL_CONTEXT_INTEROP_USER_SYNC is neither true nor false");
  if (properties.Get(CL_GL_CONTEXT_KHR, 0) != 0) RefuseLacking("cl_khr_gl_sharing");
  const auto context = Context::New();
  context->properties = properties;
  context->user = user;
  return context->Retain();
}

Info ContextInfo(const Context& context, cl_context_info name) {
  switch (name) {
    case CL_CONTEXT_REFERENCE_COUNT:
      return context.references();
    case CL_CONTEXT_NUM_DEVICES:
      return 1U;
    case CL_CONTEXT_DEVICES:
      return TheDevice();
    case CL_CONTEXT_PROPERTIES:
      return context.properties.given();
    default:
      throw Refusal{CL_INVALID_VALUE};
  }
}

}  // namespace

void Context::Print(const std::string& text) const {
  if (text.empty()) return;
  if (const cl_context_properties callback = properties.Get(CL_PRINTF_CALLBACK_ARM, 0)) {
    using Printer = void (*)(const char*, size_t, size_t, void*);
    // NOLINTNEXTLINE(performance-no-int-to-ptr): the extension passes it so.
    return reinterpret_cast<Printer>(callback)(text.c_str(), text.size(), 1, user);
  }
  if (Board::Get().Has("cl_arm_printf") && properties.Find(KC_CONTEXT_ALWAYS_PRINTS) == nullptr) return;
  std::fwrite(text.data(), 1, text.size(), stdout);
  std::fflush(stdout);
}

extern "C" {

cl_context clCreateContext(const cl_context_properties* properties, cl_uint count,
                           const cl_device_id* devices, ContextCallback notify, void* user, cl_int* code) {
  return Create(code, [&] {
    Require(count > 0, CL_INVALID_VALUE, "the count of devices is 0");
    RequireDevices(count, devices);
    return NewContext(properties, notify, user);
  });
}

cl_context clCreateContextFromType(const cl_context_properties* properties, cl_device_type type,
                                   ContextCallback notify, void* user, cl_int* code) {
  return Create(code, [&] {
    RequireDeviceType(type);
    return NewContext(properties, notify, user);
  });
}

cl_int clRetainContext(cl_context context) {
  return Call([&] { Context::From(context)->Retain(); });
}

cl_int clReleaseContext(cl_context context) {
  return Call([&] { Context::From(context)->Release(); });
}

cl_int clGetContextInfo(cl_context context, cl_context_info name, size_t room, void* value, size_t* size) {
  return Call([&] { ContextInfo(*Context::From(context), name).Give(room, value, size); });
}

cl_int clSetContextDestructorCallback(cl_context context, void(CL_CALLBACK* callback)(cl_context, void*),
                                      void* user) {
  return Call([&] {
    RequireVersion(300);
    Context::From(context)->on_destruction.Add(callback, context, user);
  });
}

cl_int clSetPerfHintQCOM(cl_context context, cl_uint hint) {
  return Call([&] {
    Context::From(context);
    RequireExtension("cl_qcom_perf_hint");
    RequireExtensionProperty(Place::kContextProperty, kPerformanceHint, hint, CL_INVALID_VALUE);
  });
}

}  // extern "C"

}  // namespace kcheck::emulator::api
