// The second screen for races: it tells whether a run may have one, but not where. It misses none, and
// suspects one in vain only where atomics, or fences of unusual kinds, order plain accesses.
//
// A line's state is a few words of bits, so a gang's consecutive accesses cost as much as one. An *interval*
// is the time between two barriers. Within it, each granule has an owner, or is shared. When a group ends,
// its lines are laid over those of the others in the Footprint, and forgotten. So a thread's lines stay in
// its cache.
#pragma once

#include "devices/emulator/checks/gang_access.h"

namespace kcheck::emulator {

// Granule n belongs to (base + n) >> shift, as where work-items take consecutive elements.
struct Owners {
  int64_t base = 0;
  int64_t shift = 0;

  static Owners Only(uint32_t owner) { return {(int64_t{owner} << 32) + (int64_t{1} << 31), 32}; }
  uint16_t operator[](unsigned granule) const { return (base + granule) >> shift; }
  bool operator==(const Owners&) const = default;
};

struct Line {
  uint64_t position = 0;
  uint64_t tick = 0;  // Of its last access.
  Marks interval;
  uint64_t shared = 0;
  Owners owners;  // Unless they are listed.
  bool is_listed = false;
  uint32_t list = 0;  // Counted from 1. It outlasts an interval.
  // In global memory.
  Marks group;
  uint64_t written_by_others = 0;
  Footprint::Page* page = nullptr;
};

// Lines by position, in a table that is emptied at no cost.
class Lines {
 public:
  Line& At(uint64_t position);
  // Marks those `bits` of the line, and gives the ones that someone else has touched in this interval.
  uint64_t Claim(Line& line, uint64_t bits, Owners owners);
  std::span<const Line> all() const { return lines_; }
  void Clear();

 private:
  struct Slot {
    uint32_t generation = 0;
    uint32_t index = 0;
  };
  Slot& SlotOf(uint64_t position);
  void Grow();
  uint64_t ClaimOneByOne(Line& line, uint64_t bits, Owners owners);

  std::vector<Line> lines_;
  std::vector<std::array<uint16_t, 1 << kLineShift>> lists_;
  unsigned slot_bits_ = 6;
  std::vector<Slot> slots_ = std::vector<Slot>(size_t{1} << slot_bits_);
  uint32_t generation_ = 1;
};

// One thread's.
class OwnerScreen {
 public:
  // `sub_group_fences` are the flags that the kernel's sub-group barriers may have.
  void StartRun(const Group& group, uint32_t sub_group_fences);
  void Note(const GangAccess& access);
  void EndGroup();

 private:
  // `size` bytes that start `skip` bytes into that lane's value, and go on into the next lanes'.
  template <Touch kTouch>
  void NoteRun(const GangAccess& access, unsigned lane, uint32_t skip, uint32_t size);
  template <Touch kTouch>
  uint64_t NoteInInterval(const GangAccess& access, Lines& lines, Line& line, uint64_t bits, Owners owners,
                          uint64_t interval);
  template <Touch kTouch>
  uint64_t NoteInGroup(const GangAccess& access, Line& line, uint64_t bits, uint64_t compared);
  void RequireEqualValues(const GangAccess& access, unsigned lane, uint64_t line, uint64_t bits);

  const Group* group_ = nullptr;
  uint32_t sub_group_fences_ = 0;
  Lines local_, global_;
  // Where sub-groups have barriers, they are the owners above, and work-items are the owners here.
  std::vector<std::array<Lines, 2>> by_sub_group_;
  LaneMask stored_ = 0;  // Those lanes of the present write whose values are in memory already.
};

}  // namespace kcheck::emulator
