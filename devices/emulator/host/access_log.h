// Races between commands: the accesses to one memory that the host has not yet waited for.
#pragma once

#include "devices/emulator/byte_set.h"
#include "devices/emulator/host/order.h"

namespace kcheck::emulator {

struct CommandAccess {
  std::shared_ptr<const CommandOrder> command;
  ByteSet bytes;
  bool writes = false;
  bool is_exact = true;  // Otherwise a kernel may have touched fewer.
  std::string argument;

  // "clEnqueueNDRangeKernel of kernel add reads it as argument x"
  std::string Describe() const;
};

class AccessLog {
 public:
  // `made` is where the memory was allocated, or null for the host's. Hold the HostLock.
  void Add(CommandAccess access, const CallSite* made);
  // The latest that neither the host has waited for nor `command` follows. Both may be null.
  const CommandAccess* AnyNotBefore(const CommandOrder* command) const;

 private:
  std::vector<CommandAccess> accesses_;  // The oldest first.
};

}  // namespace kcheck::emulator
