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

// The bytes from `kFrom` on, 16 at a time.
template <size_t kSize, size_t kFrom = 0, typename Address>
void GatherPieces(Address address, Words* value) {
  constexpr size_t kPiece = std::min<size_t>(kSize - kFrom, 16);
  for (unsigned lane = 0; lane < kGangWidth; lane += 8) {
    const auto piece = [&](unsigned next) { return LoadPiece<kPiece>(address(lane + next) + kFrom); };
    if constexpr (kPiece <= 4) {
      const Eight row = {piece(0), piece(1), piece(2), piece(3), piece(4), piece(5), piece(6), piece(7)};
      std::memcpy(&value[kFrom / 4][lane], &row, sizeof row);
    } else {
      const auto row = [&](unsigned at) {
        return __builtin_shufflevector(piece(at), piece(at + 4), 0, 1, 2, 3, 4, 5, 6, 7);
      };
      const Rows rows = Transposed({row(0), row(1), row(2), row(3)});
#pragma GCC unroll 4
      for (size_t word = 0; word < (kPiece + 3) / 4; ++word)
        std::memcpy(&value[kFrom / 4 + word][lane], &rows[word], sizeof(Eight));
    }
  }
  if constexpr (kFrom + kPiece < kSize) GatherPieces<kSize, kFrom + kPiece>(address, value);
}

template <size_t kSize, size_t kFrom = 0, typename Address>
void ScatterPieces(Address address, const Words* value) {
  constexpr size_t kPiece = std::min<size_t>(kSize - kFrom, 16);
  for (unsigned lane = 0; lane < kGangWidth; lane += 8) {
    Rows rows = {};
#pragma GCC unroll 4
    for (size_t word = 0; word < (kPiece + 3) / 4; ++word)
      std::memcpy(&rows[word], &value[kFrom / 4 + word][lane], sizeof(Eight));
    rows = Transposed(rows);
#pragma GCC unroll 8
    for (unsigned next = 0; next < 8; ++next) {
      const Eight row = rows[next % 4];
      const Four piece = next < 4 ? __builtin_shufflevector(row, row, 0, 1, 2, 3)
                                  : __builtin_shufflevector(row, row, 4, 5, 6, 7);
      std::memcpy(Pointer(address(lane + next) + kFrom), kPiece <= 4 ? static_cast<const void*>(&value[kFrom / 4][lane + next]) : &piece, kPiece);
    }
  }
  if constexpr (kFrom + kPiece < kSize) ScatterPieces<kSize, kFrom + kPiece>(address, value);
}

// Calls `move` with the size as a constant, and a function that gives a lane's address. Lanes that take no
// part get `idle`, which spares a branch for each.
template <typename Move>
void WithAddresses(uint32_t size, LaneMask mask, LaneNumbers addresses, uint64_t idle, Move move) {
  std::array<uint64_t, kGangWidth> listed;
  if (mask != kAllLanes) {
    listed.fill(idle);
    ForEachLane(mask, [&](unsigned lane) { listed[lane] = addresses[lane]; });
    addresses.each = listed.data();
  }
  const auto sized = [&]<size_t kSize> {
    constexpr std::integral_constant<size_t, kSize> kConstant;
    if (addresses.each != nullptr) return move(kConstant, [&](unsigned lane) { return addresses.each[lane]; });
    move(kConstant, [&](unsigned lane) { return addresses.first + lane * addresses.stride; });
  };
  [&]<size_t... kSizes>(std::index_sequence<kSizes...>) {
    (void)((size == kSizes && (sized.template operator()<kSizes>(), true)) || ...);
  }(std::index_sequence<4, 16, 8, 2, 1, 32, 64, 12, 3, 6, 24, 128>());
}

}  // namespace

void CopyLane(const Words* value, unsigned lane, size_t size, std::byte* to) {
  for (; size >= 4; size -= 4, to += 4) std::memcpy(to, &(*value++)[lane], 4);
  if (size != 0) std::memcpy(to, &(*value)[lane], size);
}

KCHECK_FOR_WIDE_VECTORS void Gather(uint32_t size, LaneMask mask, uint64_t first, uint64_t stride,
                                    const uint64_t* each, Words* value) {
  static constexpr std::array<std::byte, 128> kZeros = {};
  WithAddresses(size, mask, {first, stride, each}, reinterpret_cast<uint64_t>(kZeros.data()),
                [&](auto bytes, auto address) { GatherPieces<bytes>(address, value); });
}

KCHECK_FOR_WIDE_VECTORS void Scatter(uint32_t size, LaneMask mask, uint64_t first, uint64_t stride,
                                     const uint64_t* each, const Words* value) {
  std::array<std::byte, 128> dropped;
  WithAddresses(size, mask, {first, stride, each}, reinterpret_cast<uint64_t>(dropped.data()),
                [&](auto bytes, auto address) { ScatterPieces<bytes>(address, value); });
}

}  // namespace kcheck::emulator
