// Processors' own gathers are slow, and few have scatters. Whole loads and a transposition are quicker, and
// leave the JIT one call to compile.
#include "devices/emulator/lanes.h"

#include <algorithm>
#include <cstring>
#include <utility>

// No function with such a parameter is called from another file.
#pragma GCC diagnostic ignored "-Wpsabi"

namespace kcheck::emulator {
namespace {

using Four = uint32_t __attribute__((vector_size(16)));
using Eight = uint32_t __attribute__((vector_size(32)));
using Rows = std::array<Eight, 4>;

std::byte* Pointer(uint64_t address) {
  return reinterpret_cast<std::byte*>(address);  // NOLINT(performance-no-int-to-ptr)
}

// Two squares of 4 x 4 words, side by side.
Rows Transposed(const Rows& rows) {
  const Eight low_01 = __builtin_shufflevector(rows[0], rows[1], 0, 8, 1, 9, 4, 12, 5, 13);
  const Eight low_23 = __builtin_shufflevector(rows[2], rows[3], 0, 8, 1, 9, 4, 12, 5, 13);
  const Eight high_01 = __builtin_shufflevector(rows[0], rows[1], 2, 10, 3, 11, 6, 14, 7, 15);
  const Eight high_23 = __builtin_shufflevector(rows[2], rows[3], 2, 10, 3, 11, 6, 14, 7, 15);
  return {__builtin_shufflevector(low_01, low_23, 0, 1, 8, 9, 4, 5, 12, 13),
          __builtin_shufflevector(low_01, low_23, 2, 3, 10, 11, 6, 7, 14, 15),
          __builtin_shufflevector(high_01, high_23, 0, 1, 8, 9, 4, 5, 12, 13),
          __builtin_shufflevector(high_01, high_23, 2, 3, 10, 11, 6, 7, 14, 15)};
}

// Through registers: a wide load of narrower stores would stall.
template <size_t kSize>
auto LoadPiece(uint64_t address) {
  if constexpr (kSize > 4) {
    using Two = uint64_t __attribute__((vector_size(16)));
    Two piece = {};
    if constexpr (kSize == sizeof piece) {
      std::memcpy(&piece, Pointer(address), kSize);
    } else {
      uint64_t low = 0, high = 0;
      std::memcpy(&low, Pointer(address), std::min<size_t>(kSize, 8));
      if constexpr (kSize > 8) std::memcpy(&high, Pointer(address + 8), kSize - 8);
      piece = Two{low, high};
    }
    return std::bit_cast<Four>(piece);
  } else {
    uint32_t word = 0;
    std::memcpy(&word, Pointer(address), kSize);
    return word;
  }
}

// Of eight lanes: the bytes from `kFrom` on, 16 at a time. `row` is the distance from one word to the next.
template <size_t kSize, size_t kFrom = 0, typename Address>
void GatherEight(Address address, uint32_t* words, size_t row) {
  constexpr size_t kPiece = std::min<size_t>(kSize - kFrom, 16);
  const auto piece = [&](unsigned lane) { return LoadPiece<kPiece>(address(lane) + kFrom); };
  if constexpr (kPiece <= 4) {
    const Eight all = {piece(0), piece(1), piece(2), piece(3), piece(4), piece(5), piece(6), piece(7)};
    std::memcpy(words, &all, sizeof all);
  } else {
    const auto two = [&](unsigned lane) {
      return __builtin_shufflevector(piece(lane), piece(lane + 4), 0, 1, 2, 3, 4, 5, 6, 7);
    };
    const Rows rows = Transposed({two(0), two(1), two(2), two(3)});
#pragma GCC unroll 4
    for (size_t word = 0; word < (kPiece + 3) / 4; ++word)
      std::memcpy(words + word * row, &rows[word], sizeof(Eight));
  }
  if constexpr (kFrom + kPiece < kSize) GatherEight<kSize, kFrom + kPiece>(address, words + 4 * row, row);
}

template <size_t kSize, size_t kFrom = 0, typename Address>
void ScatterEight(Address address, const uint32_t* words, size_t row) {
  constexpr size_t kPiece = std::min<size_t>(kSize - kFrom, 16);
  Rows rows = {};
#pragma GCC unroll 4
  for (size_t word = 0; word < (kPiece + 3) / 4; ++word)
    std::memcpy(&rows[word], words + word * row, sizeof(Eight));
  rows = Transposed(rows);
#pragma GCC unroll 8
  for (unsigned lane = 0; lane < 8; ++lane) {
    const Eight two = rows[lane % 4];
    const Four piece = lane < 4 ? __builtin_shufflevector(two, two, 0, 1, 2, 3)
                                : __builtin_shufflevector(two, two, 4, 5, 6, 7);
    std::memcpy(Pointer(address(lane) + kFrom), kPiece <= 4 ? static_cast<const void*>(words + lane) : &piece,
                kPiece);
  }
  if constexpr (kFrom + kPiece < kSize) ScatterEight<kSize, kFrom + kPiece>(address, words + 4 * row, row);
}

// Calls `move` for each eight lanes, with the first of them and a function that gives a lane's address. Lanes
// that take no part get `idle`, which spares a branch for each.
template <typename Move>
void ForEachEight(LaneMask mask, LaneNumbers addresses, const std::byte* idle, Move move) {
  for (unsigned first = 0; mask != 0; first += 8, mask >>= 8) {
    const auto own = static_cast<uint8_t>(mask);
    if (own == 0xff && addresses.each == nullptr) {
      move(first, [&](unsigned lane) { return addresses.first + (first + lane) * addresses.stride; });
    } else if (own != 0) {
      std::array<uint64_t, 8> listed;
      if (own != 0xff) {
        listed.fill(reinterpret_cast<uint64_t>(idle));
        ForEachLane(own, [&](unsigned lane) { listed[lane] = addresses[first + lane]; });
      }
      const uint64_t* each = own != 0xff ? listed.data() : addresses.each + first;
      move(first, [&](unsigned lane) { return each[lane]; });
    }
  }
}

template <size_t kSize>
KCHECK_FOR_WIDE_VECTORS void Gather(unsigned width, LaneMask mask, uint64_t first, uint64_t stride,
                                    const uint64_t* each, Words* value) {
  static constexpr std::array<std::byte, kSize> kZeros = {};
  ForEachEight(mask, {first, stride, each}, kZeros.data(), [&](unsigned lane, auto address) {
    GatherEight<kSize>(address, &value[lane / kUsualWidth][lane % kUsualWidth],
                       size_t{WordsInRow(width)} * kUsualWidth);
  });
}

template <size_t kSize>
KCHECK_FOR_WIDE_VECTORS void Scatter(unsigned width, LaneMask mask, uint64_t first, uint64_t stride,
                                     const uint64_t* each, const Words* value) {
  std::array<std::byte, kSize> dropped;
  ForEachEight(mask, {first, stride, each}, dropped.data(), [&](unsigned lane, auto address) {
    ScatterEight<kSize>(address, &value[lane / kUsualWidth][lane % kUsualWidth],
                        size_t{WordsInRow(width)} * kUsualWidth);
  });
}

template <size_t kSize>
constexpr Movers MoversOf() {
  if constexpr (IsSizeOfType(kSize)) return {Gather<kSize>, Scatter<kSize>};
  return {};
}

}  // namespace

const std::array<Movers, 129> kMovers = []<size_t... kSizes>(std::index_sequence<kSizes...>) {
  return std::array{MoversOf<kSizes>()...};
}
(std::make_index_sequence<129>());

void CopyLane(const Words* value, unsigned width, unsigned lane, size_t size, std::byte* to) {
  for (value += lane / kUsualWidth; size >= 4; size -= 4, to += 4, value += WordsInRow(width))
    std::memcpy(to, &(*value)[lane % kUsualWidth], 4);
  if (size != 0) std::memcpy(to, &(*value)[lane % kUsualWidth], size);
}

}  // namespace kcheck::emulator
