// A launch's regions: which memory each has, which of them can race, and where their cells lie.
#pragma once

#include "devices/emulator/scheduler/kernel.h"

namespace kcheck::emulator {

class Bindings {
 public:
  // With `keep_set_bits`, all memory that the kernel may write has them, unless the host shares it.
  Bindings(const Kernel& kernel, std::span<const Argument> arguments, bool keep_set_bits = false);

  std::vector<Region>& regions() { return regions_; }
  const std::vector<RegionMode>& modes() const { return modes_; }
  const std::byte* argument_block() const { return argument_block_.data(); }

  size_t cell_count() const { return cell_count_; }
  // `history` may be null.
  void PlaceCells(Cell* cells, History* history);

  // What the kernel may change, so that it can run again from the same start.
  size_t changeable_bytes() const;
  void Save(std::byte* to) const;
  std::vector<Overwritten> SavedAt(const std::byte* saved) const;

 private:
  // The part of one allocation that some overlapping regions cover.
  struct Extent {
    Memory* memory;
    size_t begin;
    size_t end;
    std::vector<size_t> regions;
    size_t first_cell = 0;
  };
  void Bind(Extent& extent, const KernelPlan& plan, bool keep_set_bits);

  std::vector<Region> regions_;
  std::vector<RegionMode> modes_;
  std::vector<std::byte> argument_block_;
  std::vector<Extent> tracked_;
  std::vector<std::span<std::byte>> changeable_;
  size_t cell_count_ = 0;
};

}  // namespace kcheck::emulator
