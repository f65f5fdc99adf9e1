// A launch's arguments: it holds their memory until it has run, and checks it against the host's and other
// commands' use.
#pragma once

#include "devices/emulator/api/kernel.h"

namespace kcheck::emulator::api {

class LaunchArguments {
 public:
  // Refuses one that is not set, or was released.
  explicit LaunchArguments(const Kernel& kernel);

  const std::vector<Argument>& plain() const { return plain_; }
  // Of their values and their memory's identities, without the sizes of local memory.
  uint64_t Hash() const;

  // Just before the run. True where it must note the bytes that it touches.
  bool Prepare(const std::shared_ptr<const CommandOrder>& command) const;
  void Check(const std::shared_ptr<const CommandOrder>& command, const KernelSignature& signature,
             std::span<const ArgumentUse> uses, bool is_exact) const;

 private:
  void CheckHostPointers(const CommandOrder& command, const KernelSignature& signature,
                         std::span<const ArgumentUse> uses) const;

  std::vector<Argument> plain_;
  std::vector<std::shared_ptr<Allocation>> memories_;  // By argument.
  std::vector<std::shared_ptr<MemoryObject>> objects_;
};

}  // namespace kcheck::emulator::api
