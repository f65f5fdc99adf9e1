// A gang is a run of work-items that share the lanes of the host's vectors. This is how compiled code hands a
// gang's values to the engine.
#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>

// Compiles a function, and all that it calls, for wider vectors too. The loader picks one, earlier than
// ThreadSanitizer can bear.
#if defined(__x86_64__) && !defined(__SANITIZE_THREAD__) && !defined(__clang__)
#define KCHECK_FOR_WIDE_VECTORS [[gnu::target_clones("arch=x86-64-v3", "default"), gnu::flatten]]
#else
#define KCHECK_FOR_WIDE_VECTORS
#endif

namespace kcheck::emulator {

inline constexpr unsigned kGangWidth = 16;

using LaneMask = uint32_t;  // A bit for each lane that takes part.
inline constexpr LaneMask kAllLanes = ~LaneMask{0} >> (32 - kGangWidth);

inline unsigned FirstLane(LaneMask mask) { return std::countr_zero(mask); }
inline unsigned LastLane(LaneMask mask) { return std::bit_width(mask) - 1; }

template <typename Visit>
void ForEachLane(LaneMask mask, Visit visit) {
  for (; mask != 0; mask &= mask - 1) visit(FirstLane(mask));
}

// One 32-bit word of each lane's value. A longer value takes several of these in a row.
using Words = std::array<uint32_t, kGangWidth>;

// A number for each lane, such as an address: evenly spaced, unless `each` is given.
struct LaneNumbers {
  uint64_t first = 0;
  uint64_t stride = 0;
  const uint64_t* each = nullptr;

  uint64_t operator[](unsigned lane) const { return each != nullptr ? each[lane] : first + lane * stride; }
};

// Copies one lane's value of `size` bytes.
void CopyLane(const Words* value, unsigned lane, size_t size, std::byte* to);

// The sizes of OpenCL's scalars and vectors, which Gather and Scatter take.
constexpr bool IsSizeOfType(size_t size) {
  return size <= 128 && std::has_single_bit(size % 3 == 0 && size <= 24 ? size / 3 : size);
}

// These take the parts of LaneNumbers, as addresses. `mask` is not empty. Gather gives other lanes any value.
void Gather(uint32_t size, LaneMask mask, uint64_t first, uint64_t stride, const uint64_t* each, Words* value);
void Scatter(uint32_t size, LaneMask mask, uint64_t first, uint64_t stride, const uint64_t* each,
             const Words* value);

}  // namespace kcheck::emulator
