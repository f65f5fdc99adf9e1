// A kernel as the scheduler sees it, and what its compiled code calls in the scheduler.
#pragma once

#include <functional>
#include <memory>

#include "devices/emulator/checks/report.h"
#include "devices/emulator/checks/state.h"
#include "devices/emulator/scheduler/width_choice.h"

namespace kcheck::emulator {

// A variable of program scope, in global or constant memory.
struct ProgramVariable {
  std::unique_ptr<Memory> memory;
  uint64_t address = 0;
};

// What is known of a kernel before its arguments are.
struct KernelPlan {
  std::string name;
  std::vector<RegionInfo> regions;
  std::vector<size_t> argument_offsets;  // In Group::arguments, by parameter.
  size_t argument_bytes = 0;
  size_t block_bytes = 0;  // Of each work-item's block of private arrays.
  uint64_t first_free_address = 0;
  std::optional<unsigned> asked_width;  // Of its gangs, by a build option. With 0 there is no quick run.
  uint32_t sub_group_fences = 0;        // The flags that its sub-group barriers may have.
  bool uses_sub_groups = false;
  bool is_sure_to_end = false;
  bool has_copies = false;  // Asynchronous ones.
  bool communicates =
      false;  // It uses what an atomic gives, or polls, and so may wait for another work-item.
  bool runs_backwards = false;     // Too, since it uses the results of atomics.
  bool relaxed = false;            // All those atomics are relaxed, and it has no fence to make up for that.
  bool yields = false;             // It may wait for another work-item's atomic.
  bool flushes_denormals = false;  // By the processor's mode.
  bool flushes_floats_in_code = false;  // That mode would flush its doubles too.
  bool flushes_halves = false;
  bool rounds_to_zero = false;
  bool makes_halves = false;      // It may: it has the type, or an image.
  bool follows_overflow = false;  // Not where its rounding is varied on purpose.
};

// What a launch's arguments decide about a region. Code is compiled for these.
struct RegionMode {
  bool tracked = false;  // It can take part in a race.
  bool has_valid_bits = false;
  bool read_only = false;
  bool write_only = false;
  bool starts_inside = false;  // The argument's pointer does; its slot has the offset.
  bool is_hosts = false;       // So the bytes after it may not even be read.

  auto operator<=>(const RegionMode&) const = default;
};

enum class Tier {
  kQuick,      // Gives up at the first sign of a fault.
  kReporting,  // Describes each fault and goes on.
  kLockstep,   // Also lets a sub-group make each access together.
};

// The births that a run mends. See twin.h.
enum class Twin {
  kNone,
  kOverflows,  // Of halves, but not in exponentials.
  kAllBirths,
};

// How work-items are put into gangs.
struct Ganging {
  unsigned width = 1;
  bool across_rows = false;  // Otherwise only their first id differs, and it counts up.

  bool operator==(const Ganging&) const = default;
};

// All that a kernel's machine code is made for.
struct Variant {
  std::vector<RegionMode> modes;
  Tier tier = Tier::kQuick;
  Ganging ganging;
  bool optimised = false;
  Twin twin = Twin::kNone;

  bool operator==(const Variant&) const = default;
};

struct KernelCode {
  // Runs a gang to its end. The last three are those of its group.
  void (*run)(Gang* gang, Group* group, const Region* regions, const std::byte* arguments) = nullptr;
  size_t stack_bytes = 0;  // At most.
  Ganging ganging;
  // It reads nothing that can race. So what it has written when it gives up, the next run writes again.
  bool is_repeatable = false;
  std::vector<Site> sites;
};

// What earlier launches have shown. It decides how fast the next one is, but not what it finds.
struct KernelHistory {
  std::optional<double> seconds_per_item;  // Over all threads.
  bool overlaps_in_local = false;
  bool overlaps_in_global = false;
  WidthChoice width;
};

struct Kernel {
  const KernelPlan& plan;
  std::span<const ProgramVariable> variables;
  std::function<const KernelCode&(const std::vector<RegionMode>&, Tier, Twin)> compile;
  Locator locate;
  KernelHistory& history;
};

LaunchResult RunKernel(const Kernel& kernel, std::span<const Argument> arguments, const Range& range);

// Gives the address of a region of `size` bytes, and moves `next` past it.
uint64_t TakeAddresses(uint64_t& next, uint64_t size);

// These let other gangs run, and return once the wait is over. If a fault is suspected, they never do.
void Wait(Gang* gang, LaneMask mask, uint32_t site, uint32_t operation);
// A collective. It takes the parts of LaneNumbers, as operands.
void JoinCollective(Gang* gang, LaneMask mask, uint32_t site, uint32_t operation, const Words* value,
                    const Words* uninitialized, uint64_t first, uint64_t stride, const uint64_t* each,
                    Words* result);
// printf. Each of `values`, the format first, has kPrintSlot bytes; a pointer is a region and an offset.
inline constexpr size_t kPrintSlot = 128;
int32_t Print(WorkItem* item, uint32_t site, const std::byte* values);

}  // namespace kcheck::emulator
