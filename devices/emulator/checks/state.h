// What the checks know of a kernel and of the work-group that runs. Compiled kernels read these structures
// too.
#pragma once

#include <algorithm>
#include <array>
#include <atomic>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "devices/emulator/builtins_contract.h"
#include "devices/emulator/checks/stored_floats.h"
#include "devices/emulator/engine.h"

namespace kcheck::emulator {

inline constexpr uint32_t kLocalFence = 1;   // CLK_LOCAL_MEM_FENCE
inline constexpr uint32_t kGlobalFence = 2;  // CLK_GLOBAL_MEM_FENCE
inline constexpr uint32_t kImageFence = 4;   // CLK_IMAGE_MEM_FENCE

// Above a barrier's fence flags or a collective's own bits, the operation tells the rounds of the loops that
// it is in.
inline constexpr int kLoopRoundsShift = 16;

// Bytes of a copied structure that are not padding.
struct CopiedField {
  // What must be set when the host reads it.
  enum class Needs : uint8_t {
    kEveryBit,
    kSomeBit,    // A union, whose smaller members leave the rest uninitialized.
    kAllOrNone,  // It may be padding after all.
  };
  uint32_t offset = 0;
  uint32_t size = 0;
  Needs needs = Needs::kSomeBit;

  uint32_t end() const { return offset + size; }
};

// A place in the kernel where something is checked. Site 0 stands for the kernel's end. Accesses and waits
// are numbered in the order of the code.
struct Site {
  enum class Kind : uint8_t {
    kEnd,
    kRead,
    kWrite,
    kAtomicRead,
    kAtomicWrite,
    kBarrier,
    kCollective,
    kCopy,           // The start of an asynchronous copy.
    kAwait,          // The wait for one event.
    kReconvergence,  // The end of a loop's round, where a sub-group's work-items wait for each other.
    kYield,          // In a loop that may be waiting for another work-item's atomic.
    kBranch,
    kPrint,
    kVariable,   // Where an uninitialized variable is declared.
    kUndefined,  // An operation to which OpenCL gives no value.
    // Births (births.h), only in a twin's code.
    kOverflow,
    kExponential,  // That overflows a half.
    kNan,
  };
  Kind kind = Kind::kEnd;
  CollectiveScope scope = CollectiveScope::kWorkGroup;
  bool acquires = false;      // An atomic whose result is used.
  bool releases = false;      // An atomic with release order.
  bool within_group = false;  // An atomic whose scope is no wider than the work-group.
  bool within_sub_group = false;
  uint32_t size = 0;
  uint32_t alignment = 1;
  // Where only some lanes of a vector are meant, their mask and size; else a size of 0.
  uint32_t lanes = 0;
  uint32_t lane_bytes = 0;
  uint32_t float_bytes = 0;    // Of each floating-point number that a plain write stores.
  uint32_t operand_count = 0;  // Of a birth.
  uint32_t birth = 0;          // The site of a collective's overflow.
  bool is_read_first = false;  // A write that stands for the same work-item's read of those bytes too.
  bool uniform = false;        // A collective that gives all the same result.
  bool follows_uninitialized =
      false;  // A collective after which compiled code looks at the result's uninitialized bits.
  int line = 0;
  const void* location = nullptr;  // The compiler's, which gives the file and the callers.
  std::string name;                // Of the variable; why the value is undefined; or what a birth computes.
  uint32_t overaligned = 0;  // An array of which this access needs more alignment than is promised, or 0.
  std::vector<CopiedField> fields;
  std::vector<PrintfArgument> arguments;  // Of printf, without their data. `text` marks a pointer.

  bool writes() const { return kind == Kind::kWrite || kind == Kind::kAtomicWrite; }
  bool is_atomic() const { return kind == Kind::kAtomicRead || kind == Kind::kAtomicWrite; }
  bool waits() const { return kind >= Kind::kBarrier && kind <= Kind::kYield; }
  bool is_birth() const { return kind >= Kind::kOverflow; }
  bool Covers(uint32_t byte) const { return lane_bytes == 0 || (lanes >> (byte / lane_bytes) & 1) != 0; }
};

// Something that a pointer can point into. Region 0 is what a null or wild pointer has.
struct RegionInfo {
  enum class Kind : uint8_t { kNowhere, kArgument, kImage, kArray, kProgramVariable };
  Kind kind = Kind::kNowhere;
  AddressSpace space = AddressSpace::kPrivate;
  std::string name;
  size_t index = 0;   // Of the parameter or the program's variable.
  uint64_t size = 0;  // Where the source fixes it.
  uint64_t element_bytes = 0;
  uint64_t alignment = 0;  // What its declaration promises; 0 for a buffer.
  bool is_restrict = false;
  std::vector<uint64_t> extents;  // Of an array.
  bool written = false;           // The kernel may write it.
  bool escapes = false;           // Its address is stored or made a number.
  uint32_t granule = 16;          // Every access is made of whole, aligned pieces of so many bytes.
  // A private array that is large, or is reached through a pointer of several targets, lies in the
  // work-item's block.
  bool in_block = false;
  uint64_t block_offset = 0;

  bool must_not_alias() const { return is_restrict || kind == Kind::kImage; }
};

// The last write of a granule, and the reads and atomics since, as epochs (epochs.h).
struct Cell {
  uint64_t writer;
  uint64_t reader;
};

struct Actor {
  uint64_t site : 20;
  uint64_t item : 12;
  uint64_t group : 32;
};

// Who stands behind a cell's epochs. Of two, at least one is not the work-item that meets them.
struct History {
  std::array<Actor, 2> writers;
  std::array<Actor, 2> readers;
};

// The bytes of a region that a launch has reached, from the first to the last.
struct Reached {
  uint64_t begin = UINT64_MAX;
  uint64_t end = 0;
  uint32_t site = 0;

  void Add(const Reached& more) {
    *this = {std::min(begin, more.begin), std::max(end, more.end), std::max(site, more.site)};
  }
};

struct Region {
  std::byte* data = nullptr;
  std::byte* valid_bits = nullptr;  // Null where all are set.
  uint64_t item_stride = 0;         // From one work-item's private array to the next one's.
  // Where it can race: the fences that must all have passed to order it, and its place among all such bytes.
  uint32_t fences = 0;
  bool needs_owners = false;  // The OverlapScreen will not do.
  uint64_t position = 0;
  uint64_t extent_end = 0;  // The position after the last byte of those regions that overlap it.
  Cell* cells = nullptr;    // Only while races are described, like `history`.
  History* history = nullptr;
  uint64_t size = 0;
  uint64_t address = 0;  // As the kernel sees it.
  uint32_t granule_shift = 0;
  AddressSpace space = AddressSpace::kPrivate;
  bool read_only = false;
  bool write_only = false;
  bool is_written = false;
  bool aliased = false;  // It overlaps another, and one of the two must not.
  ImageArgument image;
  Memory* memory = nullptr;              // Null in local and private memory.
  const ArgumentUse* touches = nullptr;  // Where they are noted.
  std::array<Reached, 2> reached;        // Read, then written. Only where it is aliased.
};

// An asynchronous copy that has not been waited for.
struct Copy {
  uint64_t tick;  // Only its own accesses, and reads that were merged with them, have this epoch.
  uint32_t event;
  uint32_t site;
};

// Why a run must be made again, more closely. These are bits.
enum class Suspicion : uint8_t {
  kFault = 1,
  kLocalRace = 2,
  kContention = 4,  // Groups on two threads wrote the same bytes at once, perhaps with equal values.
  kLocalOverlap = 8,
  kGlobalOverlap = 16,
  kGlobalRace = 32,
};

class Births;
class Footprint;
class Ordering;
class OverlapScreen;
class OwnerScreen;
class Report;

// One thread's work-group.
struct Group {
  std::array<uint64_t, 3> id = {};
  std::array<uint64_t, 3> first_global_id = {};
  std::array<uint64_t, 3> local_size = {};
  std::array<uint64_t, 3> enqueued_local_size = {};
  std::array<uint64_t, 3> global_size = {};
  std::array<uint64_t, 3> global_offset = {};
  std::array<uint64_t, 3> group_count = {};
  uint64_t dimensions = 0;
  uint64_t sub_group_size = 1;
  uint64_t number = 0;
  unsigned gang_width = 1;
  // About how many more instructions its gangs have taken than single work-items would. Mostly below zero.
  int64_t gang_waste = 0;
  Region* regions = nullptr;
  const std::byte* arguments = nullptr;
  const RegionInfo* region_infos = nullptr;
  uint32_t region_count = 0;
  const Site* sites = nullptr;

  uint8_t* sites_run = nullptr;  // Marks only those that are overaligned.

  // Epochs. Fences are for local memory, global memory and images.
  uint64_t now = 0;
  uint64_t start = 0;
  std::array<uint64_t, 3> fence = {};
  uint64_t barrier = 0;         // The last one, whatever its flags.
  uint32_t lockstep_width = 1;  // So many work-items make each access together.

  std::span<const Copy> copies;  // The oldest first.

  Footprint* footprint = nullptr;
  // A region is either screened for races, or has cells with which they are described.
  OverlapScreen* overlap_screen = nullptr;
  OwnerScreen* owner_screen = nullptr;
  Ordering* ordering = nullptr;
  // Without a report, a run only learns whether anything is amiss.
  Report* report = nullptr;
  std::atomic<uint8_t>* suspicions = nullptr;

  // For accesses that lead nowhere: zeros to read, valid bits to read, and room to write.
  const std::byte* zeros = nullptr;
  const std::byte* ones = nullptr;
  std::byte* sink = nullptr;
  Words uninitialized_components =
      {};                      // A bit for each of the colour that was read, or is about to be written.
  uint64_t colour_origin = 0;  // Of those that are written.
  std::string* printed = nullptr;
  bool holds_doubts = false;  // Its local or private memory may hold a doubtful value.
  StoredFloats stored;        // By all the groups of its thread.

  // Only in a twin run, which checks nothing but bounds.
  Births* births = nullptr;
  const uint8_t* mended = nullptr;  // Theirs.
  bool mends = true;                // Until there have been too many.
  uint32_t birth_count = 0;

  void Raise(Suspicion why) const {
    suspicions->fetch_or(static_cast<uint8_t>(why), std::memory_order_relaxed);
  }
};

struct WorkItem {
  Group* group = nullptr;
  std::array<uint32_t, 3> id = {};
  uint32_t number = 0;
  uint32_t sub_group = 0;
  uint32_t lane_number = 0;  // In its sub-group.
  std::array<uint64_t, 3> sub_group_fence = {};
  uint64_t image_fence = 0;  // Its own last one.
  uint64_t copy = 0;         // While it does its share of an asynchronous copy, that copy's tick.
  uint8_t rounds = 0;        // Of loops that may yield.
};

// Work-items with consecutive numbers, of one sub-group, that run together. Where findings are reported, a
// gang has only one.
struct Gang {
  WorkItem first;
  LaneMask lanes = 0;
  // Where it waits.
  uint32_t waits_at = 0;   // A site.
  uint32_t operation = 0;  // A barrier's fence flags, a collective's operation, or an event.
  uint32_t position = 0;   // It grows along the code.
  LaneMask waiting = 0;
  // Its part in a collective. The result is the value and then its uninitialized bits.
  const Words* value = nullptr;
  const Words* uninitialized = nullptr;  // Null where all are set.
  LaneNumbers operands;
  Words* result = nullptr;

  void* context = nullptr;  // Its fiber's or, while it runs, the scheduler's.
  std::array<std::array<uint16_t, kUsualWidth>, 3> ids = {};  // Only where it reaches across rows.
};

}  // namespace kcheck::emulator
