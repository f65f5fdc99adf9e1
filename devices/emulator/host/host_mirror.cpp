#include "devices/emulator/host/host_mirror.h"

#include <algorithm>
#include <cstring>

#include "devices/emulator/host/freed_memory.h"

namespace kcheck::emulator {

HostMirror::HostMirror(std::byte* host, size_t size) : host_(host), size_(size), accepted_(size) {
  std::memcpy(accepted_.data(), host, size);
}

void HostMirror::Accept(const Rows& rows) {
  if (rows.start < host_ || rows.end() > host_ + size_) return;
  Rows own = rows;
  own.start = accepted_.data() + (rows.start - host_);
  own.CopyFrom(rows);
}

bool HostMirror::LooksFreed() const {
  return IsFreed(host_, size_) || (std::memcmp(host_, accepted_.data(), std::min(size_, kLinkBytes)) != 0 &&
                                   StartsWithLinks(host_, size_));
}

ByteSet HostMirror::TakeWrites(Memory& device) {
  std::byte* const accepted = accepted_.data();
  if (std::memcmp(host_, accepted, size_) == 0) return {};
  ByteSet written = ByteSet::Within(0, size_);
  for (size_t at = 0; at < size_;) {
    const size_t first = std::mismatch(host_ + at, host_ + size_, accepted + at).first - host_;
    // A number's other bytes may be as they were by chance.
    const size_t begin = std::max(at, first & ~size_t{3});
    if (first == size_) break;
    at = std::mismatch(host_ + first, host_ + size_, accepted + first, std::not_equal_to()).first - host_;
    at = std::min(size_, (at + 3) & ~size_t{3});
    written.Add(begin, at - begin);
    std::memcpy(accepted + begin, host_ + begin, at - begin);
    std::memcpy(device.data() + begin, host_ + begin, at - begin);
    device.MarkInitialized(begin, at - begin);
  }
  written.Seal();
  return written;
}

}  // namespace kcheck::emulator
