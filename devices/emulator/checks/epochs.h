// An epoch says when an access was made and by whom: a tick, a work-item and five bits of flags, from the
// high bits down. Ticks only grow, so a barrier clears no cell: an old epoch is as good as none.
#pragma once

#include <cstdint>

namespace kcheck::emulator::epochs {

inline constexpr int kItemShift = 5;
inline constexpr uint64_t kItemMask = uint64_t{0xfff} << kItemShift;
inline constexpr uint64_t kTick = uint64_t{1} << 17;

// Who shares an epoch.
inline constexpr uint64_t kOneItem = 0;
inline constexpr uint64_t kInLockstep = 1;
inline constexpr uint64_t kOneSubGroup = 2;
inline constexpr uint64_t kOneGroup = 3;
inline constexpr uint64_t kManyGroups = 4;
inline constexpr uint64_t kSpreadMask = 7;
// No work-item, but an asynchronous copy alone.
inline constexpr uint64_t kOnlyCopies = kOneGroup | uint64_t{1} << kItemShift;

// In a reader's epoch. An atomic read has neither.
inline constexpr uint64_t kPlainRead = 8;
inline constexpr uint64_t kAtomicWrite = 16;

}  // namespace kcheck::emulator::epochs
