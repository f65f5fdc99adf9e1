#include "devices/emulator/memory.h"

#include <sys/mman.h>

#include <algorithm>
#include <atomic>
#include <cstring>
#include <new>
#include <span>
#include <utility>

#include "core/available_memory.h"

namespace kcheck::emulator {

namespace {

// A process may have only about 65,000 mappings.
constexpr size_t kSmallestMapped = 128 << 10;
// clSVMAlloc may ask for as much.
constexpr std::align_val_t kPageAlignment{4096};

std::atomic<size_t> bytes_in_buffers = 0;

}  // namespace

Pages::Pages(size_t size, Use use) : size_(size + kSlack) {
  if (size_ < kSmallestMapped) {
    data_ = static_cast<std::byte*>(std::memset(operator new(size_, kPageAlignment), 0, size_));
    return;
  }
  void* pages =
      mmap(nullptr, size_, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (pages == MAP_FAILED) throw std::bad_alloc();
  // Page faults would take longer than a light kernel.
  madvise(pages, size_, use == Use::kDense ? MADV_HUGEPAGE : MADV_NOHUGEPAGE);
  data_ = static_cast<std::byte*>(pages);
}

Pages::Pages(Pages&& other) noexcept { *this = std::move(other); }

Pages& Pages::operator=(Pages&& other) noexcept {
  std::swap(data_, other.data_);
  std::swap(size_, other.size_);
  return *this;
}

Pages::~Pages() {
  size_ < kSmallestMapped ? operator delete(data_, kPageAlignment) : void(munmap(data_, size_));
}

void Pages::Discard() const {
  if (size_ >= kSmallestMapped) madvise(data_, size_, MADV_DONTNEED);
}

void UninitializedStore::Report() {
  if (const auto tell = std::exchange(report, nullptr)) tell(finding);
}

Memory::Memory(size_t size, void* host)
    : data_(static_cast<std::byte*>(host)), size_(size), shared_(host != nullptr) {
  if (shared_) return;
  // The system promises more than it has, and would kill the process later with no word.
  static const auto room = static_cast<size_t>(AvailableMemory());
  if (bytes_in_buffers + size > room) throw std::bad_alloc();
  own_ = Pages(size);
  valid_bits_ = Pages(size);
  data_ = own_.data();
  bytes_in_buffers += size;
}

Memory::~Memory() {
  if (own_.data() != nullptr) bytes_in_buffers -= size_;
}

void Memory::DropValidBits() {
  valid_bits_ = {};
  store_numbers_ = {};
  stores_.clear();
  set_ranges_.clear();
}

void Memory::KeepValidBits() {
  if (valid_bits() != nullptr) return;
  valid_bits_ = Pages(size_);
  std::memset(valid_bits(), 0xff, size_);
}

uint16_t Memory::NumberOf(const std::shared_ptr<UninitializedStore>& store) {
  if (!store) return 0;
  // A launch's own stores are the last ones.
  constexpr size_t kRecent = 64;
  for (size_t number = stores_.size(); number > 0 && number + kRecent > stores_.size(); --number) {
    if (stores_[number - 1] == store) return number;
  }
  if (stores_.size() == UINT16_MAX) {  // Keeps only those that some byte still has.
    std::vector<uint16_t> renumbered(stores_.size() + 1);
    std::vector<std::shared_ptr<UninitializedStore>> kept;
    for (uint16_t& number : std::span(store_numbers(), size_)) {
      if (number == 0) continue;
      if (renumbered[number] == 0 && kept.size() < UINT16_MAX / 2) kept.push_back(stores_[number - 1]);
      if (renumbered[number] == 0) renumbered[number] = kept.size();
      number = renumbered[number];
    }
    stores_ = std::move(kept);
  }
  stores_.push_back(store);
  return stores_.size();
}

void Memory::NoteUninitialized(size_t offset, size_t size, const std::shared_ptr<UninitializedStore>& store) {
  valid_prefix_ = std::min(valid_prefix_, offset);
  set_ranges_.clear();
  if (store && store_numbers() == nullptr) store_numbers_ = Pages(size_ * sizeof(uint16_t));
  if (store_numbers() != nullptr) std::fill_n(store_numbers() + offset, size, NumberOf(store));
}

std::vector<std::shared_ptr<UninitializedStore>> Memory::UninitializedStoresIn(size_t offset,
                                                                               size_t size) const {
  std::vector<std::shared_ptr<UninitializedStore>> found;
  for (size_t at = offset; !stores_.empty() && at < offset + size; ++at) {
    if (valid_bits()[at] == std::byte{0xff} || store_numbers()[at] == 0) continue;
    const std::shared_ptr<UninitializedStore>& store = stores_[store_numbers()[at] - 1];
    if (std::find(found.rbegin(), found.rend(), store) == found.rend()) found.push_back(store);
  }
  return found;
}

void Memory::ReportRead(size_t offset, size_t size) const {
  for (const auto& store : UninitializedStoresIn(offset, size)) store->Report();
  for (const TwinBytes::Piece& piece : twin_bytes.In(offset, size)) {
    if (!piece.is_faint) piece.cause->Report();
  }
}

void Memory::MarkInitialized(size_t offset, size_t size) {
  twin_bytes.Erase(offset, size);
  if (valid_bits() == nullptr) return;
  if (offset <= valid_prefix_) valid_prefix_ = std::max(valid_prefix_, offset + size);
  if (valid_prefix_ >= size_) {
    DropValidBits();
  } else {
    std::memset(valid_bits() + offset, 0xff, size);
  }
}

void Memory::MarkUninitialized(size_t offset, size_t size) {
  KeepValidBits();
  std::memset(valid_bits() + offset, 0, size);
  NoteUninitialized(offset, size, nullptr);
}

void Memory::MarkAllUninitialized() {
  twin_bytes = {};
  DropValidBits();
  valid_bits_ = Pages(size_);
  valid_prefix_ = 0;
}

void Memory::CopyFrom(const Memory& source, size_t source_offset, size_t offset, size_t size) {
  std::memmove(data_ + offset, source.data_ + source_offset, size);
  if (shared_) return source.ReportRead(source_offset, size);
  std::vector<TwinBytes::Piece> pieces = source.twin_bytes.In(source_offset, size);
  CopyValidBits(source, source_offset, offset, size);
  twin_bytes.Erase(offset, size);
  for (TwinBytes::Piece& piece : pieces) {
    piece.offset += offset - source_offset;
    twin_bytes.Put(std::move(piece));
  }
}

void Memory::CopyValidBits(const Memory& source, size_t source_offset, size_t offset, size_t size) {
  if (source.valid_bits() == nullptr || source_offset + size <= source.valid_prefix_)
    return MarkInitialized(offset, size);
  KeepValidBits();
  std::memmove(valid_bits() + offset, source.valid_bits() + source_offset, size);
  NoteUninitialized(offset, size, nullptr);
  for (size_t at = 0; !source.stores_.empty() && at < size; ++at) {
    if (const uint16_t number = source.store_numbers()[source_offset + at]; number != 0)
      NoteUninitialized(offset + at, 1, std::shared_ptr(source.stores_[number - 1]));
  }
}

bool Memory::IsInitialized(size_t offset, size_t size) {
  if (valid_bits() == nullptr) return true;
  const auto first_uninitialized = [&](size_t from, size_t to) {
    for (uint64_t word = 0; from + sizeof word <= to; from += sizeof word) {
      std::memcpy(&word, valid_bits() + from, sizeof word);
      if (~word != 0) break;
    }
    while (from < to && valid_bits()[from] == std::byte{0xff}) ++from;
    return from;
  };
  valid_prefix_ = first_uninitialized(valid_prefix_, size_);
  if (valid_prefix_ == size_) DropValidBits();
  const size_t end = offset + size;
  if (end <= valid_prefix_ || valid_bits() == nullptr) return true;
  size_t& known = set_ranges_.try_emplace(offset, offset).first->second;
  known = first_uninitialized(std::max(known, valid_prefix_), std::max(known, end));
  return known >= end;
}

}  // namespace kcheck::emulator
