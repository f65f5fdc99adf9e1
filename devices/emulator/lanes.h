// A gang is a run of work-items that share the lanes of the host's vectors. This is how compiled code hands a
// gang's values to the engine.
#pragma once

#include <algorithm>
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

// A gang's width is its number of lanes: 1, or a power of two from 8 to 64.
inline constexpr unsigned kLeastWidth = 8, kMostWidth = 64;
// Only a small kernel with no image or collective gets more than this.
inline constexpr unsigned kUsualWidth = 16;

using LaneMask = uint64_t;  // A bit for each lane that takes part.

constexpr LaneMask LaneBit(unsigned lane) { return LaneMask{1} << lane; }
constexpr LaneMask FirstLanes(unsigned count) { return ~LaneMask{0} >> (64 - count); }
inline unsigned FirstLane(LaneMask mask) { return std::countr_zero(mask); }
inline unsigned LastLane(LaneMask mask) { return std::bit_width(mask) - 1; }

template <typename Visit>
void ForEachLane(LaneMask mask, Visit visit) {
  for (; mask != 0; mask &= mask - 1) visit(FirstLane(mask));
}

// One 32-bit word of each lane's value. A longer value takes several of these in a row, and in a wider gang
// so does each word.
using Words = std::array<uint32_t, kUsualWidth>;
constexpr unsigned WordsInRow(unsigned width) { return (width + kUsualWidth - 1) / kUsualWidth; }

// A number for each lane, such as an address: evenly spaced, unless `each` is given.
struct LaneNumbers {
  uint64_t first = 0;
  uint64_t stride = 0;
  const uint64_t* each = nullptr;

  uint64_t operator[](unsigned lane) const { return each != nullptr ? each[lane] : first + lane * stride; }

  // The least and the most of those lanes, where the numbers do not wrap.
  std::pair<uint64_t, uint64_t> Range(LaneMask mask) const {
    std::pair<uint64_t, uint64_t> range = std::minmax({(*this)[FirstLane(mask)], (*this)[LastLane(mask)]});
    if (each != nullptr)
      ForEachLane(mask, [&](unsigned lane) {
        range = {std::min(range.first, each[lane]), std::max(range.second, each[lane])};
      });
    return range;
  }
};

// Copies one lane's value of `size` bytes.
void CopyLane(const Words* value, unsigned width, unsigned lane, size_t size, std::byte* to);

// The sizes of OpenCL's scalars and vectors, which can be gathered and scattered.
constexpr bool IsSizeOfType(size_t size) {
  return size <= 128 && std::has_single_bit(size % 3 == 0 && size <= 24 ? size / 3 : size);
}

// These take the parts of LaneNumbers, as addresses. `mask` is not empty. Gather gives other lanes any value.
using GatherFunction = void (*)(unsigned width, LaneMask mask, uint64_t first, uint64_t stride,
                                const uint64_t* each, Words* value);
using ScatterFunction = void (*)(unsigned width, LaneMask mask, uint64_t first, uint64_t stride,
                                 const uint64_t* each, const Words* value);
struct Movers {
  GatherFunction gather;
  ScatterFunction scatter;
};
// By the size of the value. Null for what IsSizeOfType refuses.
extern const std::array<Movers, 129> kMovers;

}  // namespace kcheck::emulator
