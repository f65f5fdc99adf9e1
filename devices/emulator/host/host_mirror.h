// The host's side of CL_MEM_USE_HOST_PTR memory, or of coarse shared virtual memory. The device has its own
// copy, as a driver may, and only maps and transfers exchange the two.
#pragma once

#include "devices/emulator/host/rows.h"

namespace kcheck::emulator {

class HostMirror {
 public:
  HostMirror(std::byte* host, size_t size);

  std::byte* data() const { return host_; }
  size_t size() const { return size_; }
  // What those rows hold now is no write of the host's. Rows that lie elsewhere are ignored.
  void Accept(const Rows& rows);
  bool LooksFreed() const;
  // The bytes that the host has written since. `device` gets them, so that the fault has no consequences.
  ByteSet TakeWrites(Memory& device);

 private:
  std::byte* host_;
  size_t size_;
  Pages accepted_;
};

}  // namespace kcheck::emulator
