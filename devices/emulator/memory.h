// Device memory, with a record of which bytes were ever set, and images over it.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

namespace kcheck::emulator {

// Zeroed pages that cost nothing until they are touched. Throws std::bad_alloc.
class Pages {
 public:
  Pages() = default;
  explicit Pages(size_t size);
  Pages(Pages&& other) noexcept;
  Pages& operator=(Pages&& other) noexcept;
  ~Pages();

  std::byte* data() const { return data_; }
  size_t size() const { return size_; }

 private:
  std::byte* data_ = nullptr;
  size_t size_ = 0;
};

// One allocation. A sub-buffer, or an image over a buffer, shares its parent's.
class Memory {
 public:
  // Every byte starts unset.
  explicit Memory(size_t size);
  // Over the host's own bytes (CL_MEM_USE_HOST_PTR), which count as set.
  Memory(void* host, size_t size);

  std::byte* data() const { return data_; }
  size_t size() const { return size_; }

  // The host has written, filled or mapped these bytes for writing.
  void MarkSet(size_t offset, size_t size);
  void MarkAllUnset();
  // Copies bytes together with whether they are set. The ranges may overlap.
  void CopyFrom(const Memory& source, size_t source_offset, size_t offset, size_t size);

  bool IsSet(size_t offset, size_t size);
  // A byte for each byte, with a 1 for each bit that is set. Null once all are.
  std::byte* set_bits() const { return set_bits_.data(); }

 private:
  Pages own_;
  Pages set_bits_;
  std::byte* data_;
  size_t size_;
  size_t set_prefix_ = 0;  // So many leading bytes are known to be set.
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
