#include "devices/emulator/host/freed_memory.h"

#include <sys/mman.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdint>
#include <cstdlib>
#include <cstring>

namespace kcheck::emulator {
namespace {

bool IsMapped(uintptr_t start, size_t size) {
  const uintptr_t skip = start % sysconf(_SC_PAGESIZE);
  // NOLINTNEXTLINE(performance-no-int-to-ptr): it is only asked about.
  return msync(reinterpret_cast<void*>(start - skip), size + skip, MS_ASYNC) == 0 || errno != ENOMEM;
}

}  // namespace

bool IsFreed(const std::byte* start, size_t size) {
  const auto first = reinterpret_cast<uintptr_t>(start);
  if (!IsMapped(first, size)) return true;
  // An allocator may hand out a block that was just freed, but never one that is in use.
  void* volatile const probe = std::malloc(size);
  const auto other = reinterpret_cast<uintptr_t>(probe);
  std::free(probe);
  return other != 0 && other < first + size && first < other + size;
}

bool StartsWithLinks(const std::byte* start, size_t size) {
  if (size < kLinkBytes) return false;
  std::array<uintptr_t, 2> words{};
  std::memcpy(words.data(), start, kLinkBytes);
  // glibc scrambles the link of a small block with the block's address.
  const uintptr_t unscrambled = words[0] ^ reinterpret_cast<uintptr_t>(start) >> 12;
  return IsMapped(words[0], 1) || IsMapped(words[1], 1) || unscrambled == 0 || IsMapped(unscrambled, 1);
}

}  // namespace kcheck::emulator
