// OpenCL's handles and how long their objects live: use after release, and leaks. No handle is used twice.
#pragma once

#include <memory>

#include "devices/emulator/host/call_site.h"

namespace kcheck::emulator {

// An object lives while the program, another object or a command holds it.
class CountedObject : public std::enable_shared_from_this<CountedObject> {
 public:
  // `kind` is a literal: "buffer or image". The loader finds a handle's driver through `dispatch`.
  CountedObject(const char* kind, const void* dispatch) : kind_(kind), dispatch_(dispatch) {}
  CountedObject(const CountedObject&) = delete;
  CountedObject& operator=(const CountedObject&) = delete;
  virtual ~CountedObject();

  struct Found {
    std::shared_ptr<CountedObject> object;  // Null where the handle is no good. It is never followed.
    bool was_released = false;              // That has been reported.
  };
  // `role` says in a finding what it was to be, such as "argument x".
  static Found Find(const void* handle, std::string_view role = "", std::string_view kernel = "");

  // For an answer or a callback. The program may use that handle though it holds no reference.
  void* Lend();
  void* Retain();
  // False where the program holds no reference.
  bool Release();
  uint32_t references() const;

  // Many objects from one place are no leak if each is of another make, as in a cache of programs.
  virtual std::string Make() const { return {}; }
  virtual size_t bytes() const { return 0; }
  // Whether a driver too would keep it for as long as the emulator does.
  virtual bool IsKeptByOthers() const { return true; }

  // At the exit, and where the device's memory runs out.
  static void ReportLeaks();

 private:
  struct HandleCell;
  struct HandleCells;
  HandleCell& OwnHandle();

  const char* kind_;
  const void* dispatch_;
  HandleCell* handle_ = nullptr;
  uint32_t references_ = 0;
  bool is_lent_ = false;
  std::shared_ptr<CountedObject> held_;
  // How many its place had made, when it was made and when it was last used.
  const uint64_t* siblings_ = nullptr;
  uint64_t ordinal_ = 0, used_at_ = 0;
  uint64_t commands_before_ = 0;
};

}  // namespace kcheck::emulator
