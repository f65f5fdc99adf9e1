// OpenCL's handles: what the loader needs of them, which are valid, and how long they live.
#pragma once

#include <functional>
#include <memory>
#include <mutex>
#include <unordered_map>
#include <vector>

#include "devices/emulator/api/call.h"

namespace kcheck::emulator::api {

const cl_icd_dispatch* DispatchTable();

// The loader finds a call's driver through the first word of its handle.
struct Dispatched {
  const cl_icd_dispatch* dispatch = DispatchTable();
};

// Never destroyed: programs release their objects from their own exit handlers.
template <typename Value>
Value& Lasting() {
  static auto* value = new Value();
  return *value;
}

}  // namespace kcheck::emulator::api

struct _cl_platform_id : kcheck::emulator::api::Dispatched {};
struct _cl_device_id : kcheck::emulator::api::Dispatched {};
struct _cl_context : kcheck::emulator::api::Dispatched {};
struct _cl_command_queue : kcheck::emulator::api::Dispatched {};
struct _cl_event : kcheck::emulator::api::Dispatched {};
struct _cl_mem : kcheck::emulator::api::Dispatched {};
struct _cl_sampler : kcheck::emulator::api::Dispatched {};
struct _cl_program : kcheck::emulator::api::Dispatched {};
struct _cl_kernel : kcheck::emulator::api::Dispatched {};

namespace kcheck::emulator::api {

// An object lives while the program, another object or a command holds it. A handle of any other is refused
// with `kInvalid`, and never followed.
template <typename Self, typename Handle, cl_int kInvalid>
class Object : public Handle {
 public:
  Object() = default;
  Object(const Object&) = delete;
  Object& operator=(const Object&) = delete;
  ~Object() {
    const std::lock_guard lock(Lasting<Table>().mutex);
    Lasting<Table>().objects.erase(this);
  }

  // The program holds none of it until Retain.
  static std::shared_ptr<Self> New() {
    auto object = std::make_shared<Self>();
    const std::lock_guard lock(Lasting<Table>().mutex);
    Lasting<Table>().objects[object.get()] = object;
    return object;
  }

  static std::shared_ptr<Self> From(Handle* handle, cl_int code = kInvalid) {
    Table& table = Lasting<Table>();
    const std::lock_guard lock(table.mutex);
    const auto found = table.objects.find(handle);
    std::shared_ptr<Self> object = found == table.objects.end() ? nullptr : found->second.lock();
    Require(object != nullptr, code);
    return object;
  }

  Handle* handle() { return this; }

  Handle* Retain() {
    std::shared_ptr<Self> self = From(this);
    const std::lock_guard lock(Lasting<Table>().mutex);
    if (references_++ == 0) held_ = std::move(self);
    return this;
  }

  void Release() {
    std::shared_ptr<Self> last;  // Dropped after the lock.
    const std::lock_guard lock(Lasting<Table>().mutex);
    Require(references_ > 0, kInvalid);
    if (--references_ == 0) last.swap(held_);
  }

  cl_uint references() const {
    const std::lock_guard lock(Lasting<Table>().mutex);
    return references_;
  }

 private:
  struct Table {
    std::mutex mutex;
    std::unordered_map<const Handle*, std::weak_ptr<Self>> objects;
  };

  cl_uint references_ = 0;
  std::shared_ptr<Self> held_;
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
