#include "devices/emulator/scheduler/bindings.h"

#include <algorithm>
#include <bit>
#include <cstring>
#include <map>
#include <numeric>

#include "devices/emulator/checks/checks.h"
#include "devices/emulator/checks/footprint.h"

namespace kcheck::emulator {

uint64_t TakeAddresses(uint64_t& next, uint64_t size) {
  const uint64_t address = next;
  next += (size / kLeastRegionGap + 1) * kLeastRegionGap + RegionGap(address);
  return address;
}

Bindings::Bindings(const Kernel& kernel, std::span<const Argument> arguments,
                   std::span<const ArgumentUse> touches, bool keep_valid_bits)
    : regions_(kernel.plan.regions.size()),
      modes_(regions_.size()),
      argument_block_(kernel.plan.argument_bytes),
      first_cells_(regions_.size()) {
  const KernelPlan& plan = kernel.plan;
  for (size_t i = 0; i < arguments.size(); ++i) {
    std::byte* slot = argument_block_.data() + plan.argument_offsets[i];
    const size_t end = i + 1 < arguments.size() ? plan.argument_offsets[i + 1] : plan.argument_bytes;
    const uint64_t number = arguments[i].memory != nullptr ? arguments[i].start : arguments[i].sampler;
    std::memcpy(slot, &number, sizeof number);
    std::copy_n(arguments[i].value.begin(),
                std::min(arguments[i].value.size(), end - plan.argument_offsets[i]), slot);
  }

  uint64_t next_address = plan.first_free_address;
  std::map<Memory*, uint64_t> addresses;
  std::vector<Extent> extents;
  for (size_t index = 1; index < regions_.size(); ++index) {
    const RegionInfo& info = plan.regions[index];
    Region& region = regions_[index];
    region.space = info.space;
    region.size = info.size;
    region.is_written = info.written;
    region.read_only = info.space == AddressSpace::kConstant;
    if (info.kind == RegionInfo::Kind::kProgramVariable) {
      const ProgramVariable& variable = kernel.variables[info.index];
      region.address = variable.address;
      extents.push_back({variable.memory.get(), 0, info.size, {index}});
    } else if (info.space == AddressSpace::kPrivate || info.space == AddressSpace::kLocal) {
      if (info.kind == RegionInfo::Kind::kArgument) region.size = arguments[info.index].size;
      region.address = TakeAddresses(next_address, region.size);
      modes_[index] = {.tracked = info.space == AddressSpace::kLocal, .has_valid_bits = true};
    } else if (const Argument& argument = arguments[info.index]; argument.memory != nullptr) {
      const auto [base, is_new] = addresses.try_emplace(argument.memory);
      if (is_new) base->second = TakeAddresses(next_address, argument.memory->size());
      region.address = base->second + argument.offset;
      region.size = argument.size;
      region.read_only |= argument.read_only;
      region.write_only = argument.write_only;
      if (!touches.empty()) region.touches = &touches[info.index];
      modes_[index].starts_inside = argument.start != 0;
      region.image = {.layout = argument.image, .region = static_cast<uint32_t>(index)};
      if (info.kind == RegionInfo::Kind::kImage) region.image.components = BytesOfComponents(argument.image);
      extents.push_back({argument.memory, argument.offset, argument.offset + argument.size, {index}});
    }
  }

  for (const Extent& extent : extents) {
    const bool written = plan.regions[extent.regions[0]].written;
    if (keep_valid_bits && written && !extent.memory->shared()) extent.memory->KeepValidBits();
    // It may drop its valid bits, which it must not do once a region has them.
    if (!keep_valid_bits) extent.memory->IsInitialized(0, 0);
    regions_[extent.regions[0]].memory = extent.memory;
    regions_[extent.regions[0]].data = extent.memory->data() + extent.begin;
  }
  // By address and not by allocation, so that cells lie alike in every run.
  std::ranges::sort(extents, {}, [&](const Extent& extent) { return regions_[extent.regions[0]].address; });
  for (size_t i = 0; i < extents.size();) {
    Extent& extent = extents[i];
    for (++i; i < extents.size() && extents[i].memory == extent.memory && extents[i].begin < extent.end;
         ++i) {
      extent.end = std::max(extent.end, extents[i].end);
      extent.regions.push_back(extents[i].regions[0]);
    }
    Bind(extent, plan, keep_valid_bits);
  }
  global_end_ = next_position_;
  for (size_t index = 1; index < regions_.size(); ++index) {
    if (regions_[index].space == AddressSpace::kLocal)
      Place({nullptr, 0, regions_[index].size, {index}}, kLocalFence, plan.regions[index].granule);
  }
}

void Bindings::Bind(Extent& extent, const KernelPlan& plan, bool keep_valid_bits) {
  const size_t size = extent.end - extent.begin;
  const bool all_set = keep_valid_bits ? extent.memory->valid_bits() == nullptr
                                       : extent.memory->IsInitialized(extent.begin, size);
  const bool aliased = extent.regions.size() > 1 && std::ranges::any_of(extent.regions, [&](size_t index) {
                         return plan.regions[index].must_not_alias();
                       });
  const auto offset_of = [&](size_t index) { return regions_[index].data - extent.memory->data(); };
  bool written = false;
  uint64_t granule = 16;
  uint32_t fences = 0;
  for (const size_t index : extent.regions) {
    const ImageLayout& image = regions_[index].image.layout;
    fences |= image.pixel_bytes != 0 ? kImageFence : kGlobalFence;
    written |= plan.regions[index].written && !regions_[index].read_only;
    for (const uint64_t unit : {uint64_t{plan.regions[index].granule}, offset_of(index) - extent.begin,
                                uint64_t{image.pixel_bytes}, image.row_pitch, image.slice_pitch}) {
      granule = std::gcd(granule, unit);
    }
  }
  for (const size_t index : extent.regions) {
    Region& region = regions_[index];
    if (!all_set) region.valid_bits = extent.memory->valid_bits() + offset_of(index);
    region.aliased = aliased && written;
    modes_[index] = {.tracked = written || region.touches != nullptr,
                     .has_valid_bits = !all_set,
                     .read_only = region.read_only && plan.regions[index].written,
                     .write_only = region.write_only,
                     .starts_inside = modes_[index].starts_inside,
                     .is_hosts = extent.memory->shared()};
  }
  if (written) Place(extent, fences, granule);
}

void Bindings::Place(const Extent& extent, uint32_t fences, uint64_t granule) {
  const size_t size = extent.end - extent.begin;
  for (const size_t index : extent.regions) {
    Region& region = regions_[index];
    const size_t offset = extent.memory != nullptr ? region.data - extent.memory->data() - extent.begin : 0;
    region.fences = fences;
    region.granule_shift = std::countr_zero(granule);
    region.position = next_position_ + offset;
    region.extent_end = next_position_ + size;
    first_cells_[index] = cell_count_ + offset / granule;
  }
  next_position_ += (size / Footprint::kPageBytes + 1) * Footprint::kPageBytes;
  cell_count_ += size / granule + 1;
}

std::vector<Pages> Bindings::GiveCells(bool local, bool global) {
  std::vector<Pages> pages;
  for (const size_t size : {sizeof(Cell), sizeof(History)})
    pages.emplace_back(local || global ? cell_count_ * size : 0, Pages::Use::kSparse);
  for (size_t index = 0; index < regions_.size(); ++index) {
    Region& region = regions_[index];
    const bool wanted = region.memory != nullptr ? global : local;
    region.cells = wanted ? reinterpret_cast<Cell*>(pages[0].data()) + first_cells_[index] : nullptr;
    region.history = wanted ? reinterpret_cast<History*>(pages[1].data()) + first_cells_[index] : nullptr;
  }
  return pages;
}

}  // namespace kcheck::emulator
