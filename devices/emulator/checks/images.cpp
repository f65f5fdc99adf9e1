// Accesses to images, which come through the built-ins.
#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <utility>

#include "devices/emulator/checks/checks.h"
#include "devices/emulator/checks/report.h"

namespace kcheck::emulator {
namespace {

using Addresses = std::array<uint64_t, kUsualWidth>;

Addresses AddressesIn(const std::byte* bytes, const uint64_t* offsets) {
  Addresses addresses;
  for (unsigned lane = 0; lane < kUsualWidth; ++lane)
    addresses[lane] = reinterpret_cast<uint64_t>(bytes) + offsets[lane];
  return addresses;
}

void NoteReadPixel(const ImageCall& call, unsigned lane, uint64_t offset) {
  Group& group = *call.gang->first.group;
  const ImageArgument& image = call.image;
  const std::span valid_bits(group.regions[image.region].valid_bits + offset, image.layout.pixel_bytes);
  if (std::ranges::count(valid_bits, std::byte{0xff}) == std::ssize(valid_bits)) return;
  for (size_t component = 0; component < image.components.size(); ++component) {
    const auto [at, size] = image.components[component];
    if (std::ranges::count(valid_bits.subspan(at, size), std::byte{0xff}) != size)
      group.uninitialized_components[lane] |= 1U << component;
  }
  if (group.report != nullptr)
    LoadUninitialized(&call.gang->first, call.site, image.region, valid_bits.data());
}

void NoteWrittenPixel(const ImageCall& call, uint64_t offset) {
  Group& group = *call.gang->first.group;
  std::byte* valid_bits = group.regions[call.image.region].valid_bits;
  ForEachLane(std::exchange(group.uninitialized_components[0], 0), [&](unsigned component) {
    const auto [at, size] = call.image.components[component];
    std::byte* own = valid_bits != nullptr ? valid_bits + offset + at : nullptr;
    if (StoreUninitialized(&call.gang->first, call.site, call.image.region, own, size, group.colour_origin) !=
        0)
      std::fill_n(own, size, std::byte{0});
  });
}

}  // namespace

KCHECK_FOR_WIDE_VECTORS void ReadPixels(const ImageCall& call, LaneMask mask, const uint64_t* offsets,
                                        Words* pixels) {
  const Region& region = call.gang->first.group->regions[call.image.region];
  const uint32_t size = call.image.layout.pixel_bytes;
  if (region.fences != 0 || region.touches != nullptr)
    Track(call.gang, mask, call.site, call.image.region, 0, 0, offsets, nullptr);
  kMovers[size].gather(kUsualWidth, mask, 0, 0, AddressesIn(region.data, offsets).data(), pixels);
  if (region.valid_bits == nullptr) return;
  std::array<Words, 4> valid_bits;
  kMovers[size].gather(kUsualWidth, mask, 0, 0, AddressesIn(region.valid_bits, offsets).data(),
                       valid_bits.data());
  uint32_t uninitialized = 0;
  for (uint32_t at = 0; at < size; at += 4) {
    const uint32_t all = size - at >= 4 ? ~0U : (1U << 8 * (size - at)) - 1;
    for (const uint32_t word : valid_bits[at / 4]) uninitialized |= word ^ all;
  }
  if (uninitialized != 0) ForEachLane(mask, [&](unsigned lane) { NoteReadPixel(call, lane, offsets[lane]); });
}

KCHECK_FOR_WIDE_VECTORS void WritePixels(const ImageCall& call, LaneMask mask, const uint64_t* offsets,
                                         const Words* pixels) {
  const Region& region = call.gang->first.group->regions[call.image.region];
  const uint32_t size = call.image.layout.pixel_bytes;
  Track(call.gang, mask, call.site, call.image.region, 0, 0, offsets, pixels);
  kMovers[size].scatter(kUsualWidth, mask, 0, 0, AddressesIn(region.data, offsets).data(), pixels);
  if (region.valid_bits != nullptr) {
    std::array<Words, 4> set;
    std::memset(set.data(), 0xff, sizeof set);
    kMovers[size].scatter(kUsualWidth, mask, 0, 0, AddressesIn(region.valid_bits, offsets).data(),
                          set.data());
  }
  if (call.gang->first.group->report != nullptr) NoteWrittenPixel(call, offsets[0]);
}

void TakeUninitializedComponents(Gang* gang, LaneMask /*mask*/, Words* components) {
  *components = std::exchange(gang->first.group->uninitialized_components, {});
}

void NoteUninitializedComponents(WorkItem* item, uint32_t components, uint64_t origin) {
  item->group->uninitialized_components[0] = components;
  item->group->colour_origin = origin;
}

void ReportImageFault(const ImageCall& call, std::span<const int32_t> coordinates) {
  const Group& group = *call.gang->first.group;
  if (!Suspect(group, Cause::kOutOfBounds, call.site, call.image.region)) return;
  const Site& site = group.sites[call.site];
  const ImageLayout& layout = call.image.layout;
  const RegionInfo& info = group.region_infos[call.image.region];
  std::vector<uint64_t> extents(layout.size.begin(), layout.size.begin() + std::ssize(coordinates));
  if (layout.layers > 1) extents.back() = layout.layers;
  group.report->Add(
      Cause::kOutOfBounds, fmt::format("{} outside {}", site.writes() ? "write" : "read", NameRegion(info)),
      {{site, fmt::format("{} {} pixel ({}), but {} is {}", NameWorkItem(call.gang->first), Verb(site),
                          fmt::join(coordinates, ", "), info.name, fmt::join(extents, " x "))}});
}

void ReportImageMisuse(const ImageCall& call, std::string_view reason) {
  const Group& group = *call.gang->first.group;
  if (!Suspect(group, Cause::kUninitializedRead, call.site, static_cast<uint32_t>(Use::kImage))) return;
  const Site& site = group.sites[call.site];
  group.report->Add(Cause::kUninitializedRead,
                    fmt::format("undefined values are {} {}: {}", site.writes() ? "written to" : "read from",
                                NameRegion(group.region_infos[call.image.region]), reason),
                    {{site, NameWorkItem(call.gang->first) + " makes this call"}});
}

}  // namespace kcheck::emulator
