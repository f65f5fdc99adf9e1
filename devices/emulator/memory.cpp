#include "devices/emulator/memory.h"

#include <sys/mman.h>

#include <algorithm>
#include <cstring>
#include <new>
#include <utility>

namespace kcheck::emulator {

Pages::Pages(size_t size) : size_(std::max<size_t>(size, 1)) {
  void* pages =
      mmap(nullptr, size_, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (pages == MAP_FAILED) throw std::bad_alloc();
  madvise(pages, size_, MADV_HUGEPAGE);  // Page faults would take longer than a light kernel.
  data_ = static_cast<std::byte*>(pages);
}

Pages::Pages(Pages&& other) noexcept { *this = std::move(other); }

Pages& Pages::operator=(Pages&& other) noexcept {
  std::swap(data_, other.data_);
  std::swap(size_, other.size_);
  return *this;
}

Pages::~Pages() {
  if (data_ != nullptr) munmap(data_, size_);
}

Memory::Memory(size_t size) : own_(size), set_bits_(size), data_(own_.data()), size_(size) {}

Memory::Memory(void* host, size_t size) : data_(static_cast<std::byte*>(host)), size_(size) {}

void Memory::MarkSet(size_t offset, size_t size) {
  if (set_bits() == nullptr) return;
  if (offset <= set_prefix_) set_prefix_ = std::max(set_prefix_, offset + size);
  if (set_prefix_ >= size_) {
    set_bits_ = {};
  } else {
    std::memset(set_bits() + offset, 0xff, size);
  }
}

void Memory::MarkAllUnset() {
  set_bits_ = Pages(size_);
  set_prefix_ = 0;
}

void Memory::CopyFrom(const Memory& source, size_t source_offset, size_t offset, size_t size) {
  std::memmove(data_ + offset, source.data_ + source_offset, size);
  if (source.set_bits() == nullptr || source_offset + size <= source.set_prefix_)
    return MarkSet(offset, size);
  if (set_bits() == nullptr) {
    set_bits_ = Pages(size_);
    std::memset(set_bits(), 0xff, size_);
  }
  std::memmove(set_bits() + offset, source.set_bits() + source_offset, size);
  set_prefix_ = std::min(set_prefix_, offset);
}

bool Memory::IsSet(size_t offset, size_t size) {
  if (set_bits() == nullptr) return true;
  const auto first_unset = [&](size_t from, size_t to) {
    for (uint64_t word = 0; from + sizeof word <= to; from += sizeof word) {
      std::memcpy(&word, set_bits() + from, sizeof word);
      if (~word != 0) break;
    }
    while (from < to && set_bits()[from] == std::byte{0xff}) ++from;
    return from;
  };
  set_prefix_ = first_unset(set_prefix_, size_);
  if (set_prefix_ == size_) set_bits_ = {};
  const size_t end = offset + size;
  return end <= set_prefix_ || first_unset(std::max(offset, set_prefix_), end) == end;
}

}  // namespace kcheck::emulator
