// State that must outlive the program's exit handlers, which release its objects.
#pragma once

#include <mutex>

namespace kcheck::emulator {

template <typename Value>
Value& Lasting() {
  static auto* value = new Value();
  return *value;
}

// Over the order of commands and the owners of memory. The program is never called back under it.
class HostLock {
  std::lock_guard<std::recursive_mutex> lock_{Lasting<std::recursive_mutex>()};
};

}  // namespace kcheck::emulator
