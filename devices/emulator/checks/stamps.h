// A stamp says when an access was made and by whom: a tick, a thread, a work-item and four flags, from the
// high bits down. Ticks only grow, over launches too, so cells are never cleared: an old stamp is as good as
// none.
#pragma once

#include <cstdint>

namespace kcheck::emulator::stamps {

inline constexpr int kItemShift = 4;
inline constexpr int kThreadShift = 16;
inline constexpr uint64_t kItemMask = uint64_t{0xfff} << kItemShift;
inline constexpr uint64_t kThreadMask = uint64_t{0xff} << kThreadShift;
inline constexpr uint64_t kTick = uint64_t{1} << 24;
inline constexpr unsigned kMostThreads = 256;

// Who shares a stamp.
inline constexpr uint64_t kOneItem = 0;
inline constexpr uint64_t kOneSubGroup = 1;
inline constexpr uint64_t kOneGroup = 2;
inline constexpr uint64_t kManyGroups = 3;
inline constexpr uint64_t kSpreadMask = 3;
// No work-item, but an asynchronous copy alone.
inline constexpr uint64_t kOnlyCopies = kOneGroup | uint64_t{1} << kItemShift;

// In a reader's stamp. An atomic read has neither.
inline constexpr uint64_t kPlainRead = 4;
inline constexpr uint64_t kAtomicWrite = 8;
// In a writer's stamp: its value is not yet stored.
inline constexpr uint64_t kStoring = 4;

// With the stamp of the group's last fence, the reader of a cell to which another plain read adds nothing.
inline constexpr uint64_t kReadByGroup = kOneGroup | kPlainRead;

}  // namespace kcheck::emulator::stamps
