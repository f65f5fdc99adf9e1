// Some of an allocation's bytes, or of the host's addresses: what one command reads or writes.
#pragma once

#include <memory>
#include <optional>

#include "devices/emulator/memory.h"

namespace kcheck::emulator {

class ByteSet {
 public:
  ByteSet() = default;
  // All from `begin` up to `end`.
  ByteSet(uint64_t begin, uint64_t end) : begin_(begin), end_(end) {}
  // Takes bytes of that range by Add, and must be sealed before any other use. Copies share them.
  static ByteSet Within(uint64_t begin, uint64_t end);

  // From any thread.
  void Add(uint64_t first, uint64_t size) const;
  void Seal();

  bool empty() const { return begin_ >= end_; }
  uint64_t begin() const { return begin_; }
  uint64_t end() const { return end_; }
  std::optional<uint64_t> FirstInCommon(const ByteSet& other) const;
  bool Includes(const ByteSet& other) const;

 private:
  struct Bits;
  // A bit for each of the 64 bytes from 64 times `index` on.
  uint64_t Word(uint64_t index) const;

  uint64_t begin_ = 0;
  uint64_t end_ = 0;
  std::shared_ptr<Bits> bits_;  // Null where it has no gaps.
};

}  // namespace kcheck::emulator
