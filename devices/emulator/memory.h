// Device memory, with a record of which bytes were ever set, and images over it.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <vector>

#include "core/finding.h"
#include "devices/emulator/twin_bytes.h"

namespace kcheck::emulator {

// Zeroed memory. Much of it costs nothing until it is touched. Throws std::bad_alloc.
class Pages {
 public:
  static constexpr size_t kSlack = 4;  // It has so many bytes more: a gang reads bytes as whole words.
  enum class Use { kDense, kSparse };  // Only memory that is used densely gains from huge pages.

  Pages() = default;
  explicit Pages(size_t size, Use use = Use::kDense);
  Pages(Pages&& other) noexcept;
  Pages& operator=(Pages&& other) noexcept;
  ~Pages();

  std::byte* data() const { return data_; }
  size_t size() const { return size_; }
  // Gives large memory back to the system, but keeps its addresses.
  void Discard() const;

 private:
  std::byte* data_ = nullptr;
  size_t size_ = 0;
};

// A kernel's store of a value that is uninitialized or undefined. Padding is copied so all the time, so it is
// a finding only if the host reads those bytes before anything sets them.
struct UninitializedStore {
  Finding finding;
  FindingSite origin;  // The first store of the value, where it has come through other launches.
  // Tells of it as a finding of its launch. Empty once that is done, and where a race explains it.
  std::function<void(const Finding&)> report;

  void Report();
};

// An overflow or a NaN that has changed what a launch stored. It too waits for the host's read.
struct Overflow : UninitializedStore {
  uint64_t number = 0;                   // Higher for a later one.
  bool is_harmless_once_finite = false;  // It counts only for values that are infinite or NaN.
};

// One allocation. A sub-buffer, or an image over a buffer, shares its parent's.
class Memory {
 public:
  // Every byte starts uninitialized. Over the host's own bytes, which it reads and writes unseen, all are
  // always set.
  explicit Memory(size_t size, void* host = nullptr);
  ~Memory();

  std::byte* data() const { return data_; }
  size_t size() const { return size_; }

  // The host has written, filled or mapped these bytes for writing.
  void MarkInitialized(size_t offset, size_t size);
  void MarkUninitialized(size_t offset, size_t size);
  void MarkAllUninitialized();
  bool shared() const { return shared_; }
  // Copies bytes together with whether they are set. The ranges may overlap.
  void CopyFrom(const Memory& source, size_t source_offset, size_t offset, size_t size);

  bool IsInitialized(size_t offset, size_t size);
  // A byte for each byte, with a 1 for each bit that is set. Null once all are.
  std::byte* valid_bits() const { return valid_bits_.data(); }
  // Gives it valid bits again, where it has dropped them.
  void KeepValidBits();

  // The caller clears some of those bytes' valid bits. `store` may be null.
  void NoteUninitialized(size_t offset, size_t size, const std::shared_ptr<UninitializedStore>& store);
  // Whether nothing was ever stored there.
  bool IsUntouched(size_t at) const {
    return valid_bits()[at] == std::byte{0} && (store_numbers() == nullptr || store_numbers()[at] == 0);
  }
  // Those whose bytes in this range are still uninitialized.
  std::vector<std::shared_ptr<UninitializedStore>> UninitializedStoresIn(size_t offset, size_t size) const;
  // The host reads these bytes: tells of the uninitialized stores and the overflows that have reached them.
  void ReportRead(size_t offset, size_t size) const;

  TwinBytes twin_bytes;

 private:
  uint16_t* store_numbers() const { return reinterpret_cast<uint16_t*>(store_numbers_.data()); }
  uint16_t NumberOf(const std::shared_ptr<UninitializedStore>& store);
  void DropValidBits();
  void CopyValidBits(const Memory& source, size_t source_offset, size_t offset, size_t size);

  Pages own_;
  Pages valid_bits_;
  std::byte* data_;
  size_t size_;
  size_t valid_prefix_ = 0;              // So many leading bytes are known to be set.
  std::map<size_t, size_t> set_ranges_;  // Some later ones that are too: their ends, by their starts.
  bool shared_ = false;
  // For each byte, its last uninitialized store in `stores_`, counted from 1.
  Pages store_numbers_;
  std::vector<std::shared_ptr<UninitializedStore>> stores_;
};

// How an image's pixels lie in its memory. The codes are OpenCL's.
struct ImageLayout {
  uint32_t type = 0;           // cl_mem_object_type
  uint32_t channel_order = 0;  // cl_channel_order
  uint32_t channel_type = 0;   // cl_channel_type
  uint32_t pixel_bytes = 0;
  std::array<uint64_t, 3> size = {1, 1, 1};  // Width, height and depth; 1 where there is none.
  uint64_t layers = 1;                       // Of an array.
  uint64_t row_pitch = 0;
  uint64_t slice_pitch = 0;  // From one slice or layer to the next, in 1D arrays too.
};

}  // namespace kcheck::emulator
