// The checks that compiled kernels and the scheduler call. Each has its own file.
#pragma once

#include <span>

#include "devices/emulator/checks/state.h"

namespace kcheck::emulator {

// bounds.cpp

// The access is out of bounds or misaligned, or writes what is read-only.
void ReportAccess(WorkItem* item, uint32_t site, uint32_t region, uint64_t offset);
void ReportWriteOnly(WorkItem* item, uint32_t site, uint32_t region, uint64_t offset);
// An index leaves its row, or an array within a structure, though the access may stay within the variable.
void ReportIndex(WorkItem* item, uint32_t site, uint32_t region, uint64_t offset, int64_t index,
                 uint64_t extent);
// A subscript of a vector is past its last lane.
void ReportLane(WorkItem* item, uint32_t site, int64_t index, uint64_t lanes);
// The region of a pointer that was read from memory or made from a number.
uint32_t RegionAt(WorkItem* item, uint64_t address, AddressSpace space);
// The unused addresses on either side of a region. With 64 bits, no index of 32 reaches the next one.
inline constexpr uint64_t kFirstLongAddress = uint64_t{1} << 40, kLeastRegionGap = 1 << 16;
constexpr uint64_t RegionGap(uint64_t address) {
  return kLeastRegionGap + (address >= kFirstLongAddress ? kFirstLongAddress : 0);
}

// tracking.cpp. The access lies within its region, and has not been made yet.

// Takes the parts of LaneNumbers, as offsets. `value` is what a plain write will store, where that is known.
void Track(Gang* gang, LaneMask mask, uint32_t site, uint32_t region, uint64_t first, uint64_t stride,
           const uint64_t* each, const Words* value);
// One work-item's write of a whole structure.
void TrackCopy(Gang* gang, uint32_t site, uint32_t region, uint64_t offset, const std::byte* value);

// races.cpp

void UpdateCells(WorkItem& item, uint32_t site, uint32_t region, uint64_t offset, uint32_t size,
                 const std::byte* value);
// The kernel has ended with that copy under way.
void ReportUnawaited(const WorkItem& item, const Copy& copy);

// images.cpp

// For each lane, a bit for each component of the colour just read that is uninitialized.
void TakeUninitializedComponents(Gang* gang, LaneMask mask, Words* components);
// The same of the colour that is about to be written.
void NoteUninitializedComponents(WorkItem* item, uint32_t components, uint64_t origin);

// ordering.cpp

// `flags`, `order` and `scope` are those of atomic_work_item_fence.
void NoteFence(WorkItem* item, uint32_t flags, uint32_t order, uint32_t scope);

// uninitialized.cpp

enum class Use : uint32_t { kBranch, kAddress, kOutput, kImage, kPrint, kLane, kEvent };
// Where an uninitialized value came from: the site of a variable, or of a read together with its region.
constexpr uint64_t Origin(uint32_t site, uint32_t region) { return uint64_t{region} << 32 | site; }
void ReportUninitialized(WorkItem* item, uint32_t site, Use use, uint32_t region, uint64_t origin);
// "decides a branch"
std::string Consequence(Use use, const RegionInfo& region);
// These get the address of the valid bits of what is read or written, which is null where there are none.
void LoadUninitialized(WorkItem* item, uint32_t site, uint32_t region, const std::byte* valid_bits);
// Nonzero where the memory is to keep the bits uninitialized.
uint32_t StoreUninitialized(WorkItem* item, uint32_t site, uint32_t region, std::byte* valid_bits,
                            uint32_t size, uint64_t origin);
// Copies the valid bits of a structure that may go to global memory.
void CopyUninitialized(WorkItem* item, uint32_t site, uint32_t region, std::byte* to, const std::byte* from,
                       uint64_t origin);

// doubts.cpp

// The result of the operation at `origin`, which compilers are free to choose, has that use.
void ReportDoubt(WorkItem* item, uint32_t site, Use use, uint32_t region, uint32_t origin);
// These move the doubts of an access between memory and `doubts`, which has one for each of `count` equal
// parts. Global memory holds none: a doubt that goes there is reported.
void LoadDoubts(WorkItem* item, uint32_t site, uint32_t region, uint64_t offset, uint32_t count,
                uint32_t* doubts);
void StoreDoubts(WorkItem* item, uint32_t site, uint32_t region, uint64_t offset, uint32_t count,
                 const uint32_t* doubts);
// A built-in function is called in a way that its site names.
void ReportMisuse(WorkItem* item, uint32_t site);
// Once a thread's groups have run: arrays that are taken for better aligned than they are, and `restrict`
// pointers that have met.
void ReportPromises(const Group& group, size_t site_count, Report& report);

// births.cpp

// For each component, whether it is a birth, and its operands as floats. Null stands for zeros.
void NoteBirths(Gang* gang, LaneMask mask, uint32_t site, const Words* born, const Words* first,
                const Words* second, const Words* third);
bool AreFiniteHalves(std::span<const Lane> lanes);
// The collective at which `first` waits has made these of finite halves, and some are not finite.
void NoteCollectiveOverflow(const Gang& first, uint32_t first_item, std::span<Lane> results);

// divergence.cpp

// Not all of `items`, a work-group or a sub-group, have come to where `waiting` is.
void ReportDivergence(const Gang& waiting, std::span<const Gang> items);
// They have all come, but with arguments that do not agree.
void ReportDisagreement(const Gang& waiting, std::string_view summary);

}  // namespace kcheck::emulator
