// A launch's regions: which memory each has, which of them can race, and where their shadows lie.
#pragma once

#include "devices/emulator/scheduler/kernel.h"

namespace kcheck::emulator {

class Bindings {
 public:
  // With `keep_valid_bits`, all memory that the kernel may write has them, unless the host shares it.
  // `touches` is empty unless they are to be noted.
  Bindings(const Kernel& kernel, std::span<const Argument> arguments, std::span<const ArgumentUse> touches,
           bool keep_valid_bits = false);

  std::vector<Region>& regions() { return regions_; }
  const std::vector<RegionMode>& modes() const { return modes_; }
  const std::byte* argument_block() const { return argument_block_.data(); }

  // The position after the last byte of global memory that can race.
  uint64_t global_end() const { return global_end_; }
  // To those regions that can race, in local and in global memory. The others have none. The result holds
  // them.
  std::vector<Pages> GiveCells(bool local, bool global);

 private:
  // The part of one allocation that some overlapping regions cover.
  struct Extent {
    Memory* memory;
    size_t begin;
    size_t end;
    std::vector<size_t> regions;
  };
  void Bind(Extent& extent, const KernelPlan& plan, bool keep_valid_bits);
  // Gives overlapping regions their positions and cells.
  void Place(const Extent& extent, uint32_t fences, uint64_t granule);

  std::vector<Region> regions_;
  std::vector<RegionMode> modes_;
  std::vector<std::byte> argument_block_;
  std::vector<size_t> first_cells_;  // By region.
  uint64_t next_position_ = 0;
  uint64_t global_end_ = 0;
  size_t cell_count_ = 0;
};

}  // namespace kcheck::emulator
