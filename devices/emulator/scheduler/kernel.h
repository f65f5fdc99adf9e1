// A kernel as the scheduler sees it, and what its compiled code calls in the scheduler.
#pragma once

#include <functional>
#include <memory>

#include "devices/emulator/checks/report.h"
#include "devices/emulator/checks/state.h"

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
  size_t block_bytes = 0;  // Of WorkItem::block.
  uint64_t first_free_address = 0;
  bool waits = false;  // It has barriers or group functions, and so is a coroutine.
  bool has_sub_group_barriers = false;
  bool has_copies = false;      // Asynchronous ones.
  bool runs_backwards = false;  // Too, since it uses the results of atomics.
  bool relaxed = false;         // All those atomics are relaxed, and it has no fence to make up for that.
  bool yields = false;          // It may wait for another work-item's atomic.
  bool flushes_denormals = false;
  bool rounds_to_zero = false;
};

// What a launch's arguments decide about a region. Code is compiled for these.
struct RegionMode {
  bool tracked = false;  // It can take part in a race.
  bool has_set_bits = false;
  bool read_only = false;
  bool aliased = false;  // It overlaps another, and one of the two is `restrict`.
  uint8_t granule_shift = 0;

  auto operator<=>(const RegionMode&) const = default;
};

enum class Tier {
  kQuick,      // Gives up at the first sign of a fault.
  kReporting,  // Describes each fault and goes on.
};

struct KernelCode {
  // Takes the work-items from `first` up to `end`, of which there is at least one, in turn.
  using Step = void (*)(WorkItem* first, WorkItem* end);
  Step start = nullptr;   // Runs them. In a kernel that waits, it only sets up their frames.
  Step resume = nullptr;  // Runs them until they wait again or end. None may have ended.
  std::vector<Site> sites;
};

struct Kernel {
  const KernelPlan& plan;
  std::span<const ProgramVariable> variables;
  std::function<const KernelCode&(const std::vector<RegionMode>&, Tier)> compile;
  Locator locate;
};

LaunchResult RunKernel(const Kernel& kernel, std::span<const Argument> arguments, const Range& range);

// Gives the address of a region of `size` bytes, and moves `next` past it.
uint64_t TakeAddresses(uint64_t& next, uint64_t size);

inline constexpr size_t kFrameAlignment = 64;
// Sets Group::frames, with `size` bytes for each work-item.
void AllocateFrames(WorkItem* item, uint64_t size);
// printf. Each of `values`, the format first, has kPrintSlot bytes; a pointer is a region and an offset.
inline constexpr size_t kPrintSlot = 128;
int32_t Print(WorkItem* item, uint32_t site, const std::byte* values);

}  // namespace kcheck::emulator
