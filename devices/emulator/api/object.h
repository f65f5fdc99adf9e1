// OpenCL's handles: what the loader needs of them, which are valid, and how long they live.
#pragma once

#include <functional>
#include <memory>
#include <mutex>
#include <vector>

#include "devices/emulator/api/call.h"
#include "devices/emulator/host/lifetimes.h"

namespace kcheck::emulator::api {

const cl_icd_dispatch* DispatchTable();

// The loader finds a call's driver through the first word of its handle.
struct Dispatched {
  const cl_icd_dispatch* dispatch = DispatchTable();
};

}  // namespace kcheck::emulator::api

struct _cl_platform_id : kcheck::emulator::api::Dispatched {};
struct _cl_device_id : kcheck::emulator::api::Dispatched {};

namespace kcheck::emulator::api {

constexpr const char* KindRefusedWith(cl_int code) {
  switch (code) {
    case CL_INVALID_CONTEXT:
      return "context";
    case CL_INVALID_COMMAND_QUEUE:
      return "queue";
    case CL_INVALID_EVENT:
      return "event";
    case CL_INVALID_MEM_OBJECT:
      return "memory object";
    case CL_INVALID_SAMPLER:
      return "sampler";
    case CL_INVALID_PROGRAM:
      return "program";
    case CL_INVALID_KERNEL:
      return "kernel";
    case -1138:  // CL_INVALID_COMMAND_BUFFER_KHR
      return "command buffer";
    default:
      return "object";
  }
}

// A handle of anything else is refused with `kInvalid`.
template <typename Self, typename Handle, cl_int kInvalid>
class Object : public CountedObject {
 public:
  Object() : CountedObject(KindRefusedWith(kInvalid), DispatchTable()) {}

  // The program holds none of it until Retain.
  static std::shared_ptr<Self> New() { return std::make_shared<Self>(); }

  // `role` and `kernel` are for a finding.
  static std::shared_ptr<Self> From(Handle* handle, cl_int code = kInvalid, std::string_view role = "",
                                    std::string_view kernel = "") {
    const Found found = Find(handle, role, kernel);
    if (std::shared_ptr<Self> object = std::dynamic_pointer_cast<Self>(found.object)) return object;
    throw Refusal{
        .code = code,
        .reason = fmt::format("{} is {} {}", role.empty() ? "a handle" : role,
                              handle == nullptr ? "null, and so no" : "no", KindRefusedWith(kInvalid)),
        .kernel = std::string(kernel),
        .is_of_null = handle == nullptr,
        .is_reported = found.was_released};
  }

  Handle* handle() { return static_cast<Handle*>(Lend()); }
  Handle* Retain() { return static_cast<Handle*>(CountedObject::Retain()); }
  void Release() {
    if (!CountedObject::Release()) throw Refusal{.code = kInvalid, .is_reported = true};
  }
};

// Calls the program back when its owner is destroyed, the latest first.
class DestructorCallbacks {
 public:
  ~DestructorCallbacks() {
    for (size_t i = callbacks_.size(); i-- > 0;) callbacks_[i]();
  }

  template <typename Handle>
  void Add(void(CL_CALLBACK* callback)(Handle, void*), Handle handle, void* user) {
    Require(callback != nullptr, CL_INVALID_VALUE);
    const std::lock_guard lock(mutex_);
    callbacks_.emplace_back([=] { callback(handle, user); });
  }

 private:
  std::mutex mutex_;
  std::vector<std::function<void()>> callbacks_;
};

}  // namespace kcheck::emulator::api
