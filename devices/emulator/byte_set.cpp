#include "devices/emulator/byte_set.h"

#include <algorithm>
#include <atomic>
#include <bit>

namespace kcheck::emulator {
namespace {

constexpr uint64_t kWordBits = 64;

// The bits of that word which lie from `begin` up to `end`.
uint64_t BitsBetween(uint64_t index, uint64_t begin, uint64_t end) {
  const uint64_t start = index * kWordBits;
  const uint64_t low = std::max(begin, start) - start, high = std::min(end - start, kWordBits);
  return ~uint64_t{0} << low & ~uint64_t{0} >> (kWordBits - high);
}

}  // namespace

struct ByteSet::Bits {
  uint64_t& At(uint64_t index) const { return reinterpret_cast<uint64_t*>(words.data())[index - first_word]; }

  uint64_t first_word;
  Pages words;
  // Round the words that are in use, so that sealing costs what was touched.
  std::atomic<uint64_t> least = UINT64_MAX, most = 0;
};

ByteSet ByteSet::Within(uint64_t begin, uint64_t end) {
  ByteSet set;
  const uint64_t first = begin / kWordBits;
  set.bits_.reset(
      new Bits{first, Pages((end / kWordBits - first + 1) * sizeof(uint64_t), Pages::Use::kSparse)});
  return set;
}

void ByteSet::Add(uint64_t first, uint64_t size) const {
  constexpr auto kRelaxed = std::memory_order_relaxed;
  for (uint64_t index = first / kWordBits; index * kWordBits < first + size; ++index) {
    const uint64_t bits = BitsBetween(index, first, first + size);
    const std::atomic_ref word(bits_->At(index));
    if ((word.load(kRelaxed) & bits) == bits || word.fetch_or(bits, kRelaxed) != 0) continue;
    uint64_t least = bits_->least, most = bits_->most;
    while (index < least && !bits_->least.compare_exchange_weak(least, index)) continue;
    while (index > most && !bits_->most.compare_exchange_weak(most, index)) continue;
  }
}

void ByteSet::Seal() {
  if (!bits_) return;
  const uint64_t least = bits_->least, most = bits_->most;
  if (least <= most) {
    begin_ = least * kWordBits + std::countr_zero(bits_->At(least));
    end_ = (most + 1) * kWordBits - std::countl_zero(bits_->At(most));
  }
  if (Includes({begin_, end_})) bits_.reset();
}

uint64_t ByteSet::Word(uint64_t index) const {
  return bits_ ? bits_->At(index) : BitsBetween(index, begin_, end_);
}

std::optional<uint64_t> ByteSet::FirstInCommon(const ByteSet& other) const {
  const uint64_t begin = std::max(begin_, other.begin_), end = std::min(end_, other.end_);
  for (uint64_t index = begin / kWordBits; begin < end && index * kWordBits < end; ++index) {
    if (const uint64_t both = Word(index) & other.Word(index); both != 0)
      return index * kWordBits + std::countr_zero(both);
  }
  return std::nullopt;
}

bool ByteSet::Includes(const ByteSet& other) const {
  if (other.empty()) return true;
  if (other.begin_ < begin_ || other.end_ > end_) return false;
  for (uint64_t index = other.begin_ / kWordBits; bits_ && index * kWordBits < other.end_; ++index) {
    if ((other.Word(index) & ~Word(index)) != 0) return false;
  }
  return true;
}

}  // namespace kcheck::emulator
