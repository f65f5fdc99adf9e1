// Accesses to images, which come through the built-ins.
#include <fmt/format.h>

#include <algorithm>
#include <cstring>

#include "devices/emulator/checks/checks.h"
#include "devices/emulator/checks/report.h"

namespace kcheck::emulator {
namespace {

// Without a call for the usual sizes.
void CopyPixel(void* to, const void* from, uint32_t size) {
  if (size == 16) {
    std::memcpy(to, from, 16);
  } else if (size == 8) {
    std::memcpy(to, from, 8);
  } else if (size == 4) {
    std::memcpy(to, from, 4);
  } else {
    std::memcpy(to, from, size);
  }
}

void NoteReadPixel(const ImageArgument& image, uint64_t offset) {
  Group& group = *ThreadsGroup();
  const Region& region = group.regions[image.region];
  if (region.set_bits == nullptr) return;
  const std::span set_bits(region.set_bits + offset, image.layout.pixel_bytes);
  if (std::ranges::count(set_bits, std::byte{0xff}) == std::ssize(set_bits)) return;
  group.unset_image = image.region;
  for (size_t component = 0; component < image.components.size(); ++component) {
    const auto [at, size] = image.components[component];
    if (std::ranges::count(set_bits.subspan(at, size), std::byte{0xff}) != size)
      group.unset_components |= 1U << component;
  }
  if (group.report != nullptr) LoadUnset(group.running, group.image_site, image.region, set_bits.data());
}

void NoteWrittenPixel(const ImageArgument& image, uint64_t offset) {
  const Group& group = *ThreadsGroup();
  std::byte* set_bits = group.regions[image.region].set_bits;
  if (set_bits != nullptr) std::fill_n(set_bits + offset, image.layout.pixel_bytes, std::byte{0xff});
  for (size_t component = 0; group.unset_components >> component != 0; ++component) {
    const auto [at, size] = image.components[component];
    std::byte* own = set_bits != nullptr ? set_bits + offset + at : nullptr;
    if ((group.unset_components >> component & 1) != 0 &&
        StoreUnset(group.running, group.image_site + 1, image.region, own, size, group.colour_origin) != 0)
      std::fill_n(own, size, std::byte{0});
  }
}

}  // namespace

void AccessImage(const ImageArgument& image, uint64_t offset, void* pixel, bool write) {
  Group& group = *ThreadsGroup();
  const Region& region = group.regions[image.region];
  const uint32_t size = image.layout.pixel_bytes;
  if (offset >= region.size || size > region.size - offset) {
    if (!write) std::memset(pixel, 0, size);
    return ReportImageFault(image, {}, write);
  }
  if (region.cells != nullptr) {
    TrackPixel(*group.running, group.image_site + (write ? 1 : 0), image.region, offset,
               write ? static_cast<const std::byte*>(pixel) : nullptr);
  }
  std::byte* data = region.data + offset;
  write ? CopyPixel(data, pixel, size) : CopyPixel(pixel, data, size);
  write ? NoteWrittenPixel(image, offset) : NoteReadPixel(image, offset);
}

void ReportImageFault(const ImageArgument& image, std::span<const int64_t> coordinates, bool write) {
  const Group& group = *ThreadsGroup();
  const uint32_t site = group.image_site + (write ? 1 : 0);
  if (!Suspect(group, Cause::kOutOfBounds, site, image.region)) return;
  const RegionInfo& info = group.region_infos[image.region];
  std::vector<uint64_t> extents(image.layout.size.begin(), image.layout.size.end());
  extents.resize(std::clamp<size_t>(coordinates.size(), 1, 3));
  if (image.layout.layers > 1) extents.back() = image.layout.layers;
  group.report->Add(
      Cause::kOutOfBounds, fmt::format("{} outside {}", write ? "write" : "read", NameRegion(info)),
      {{group.sites[site],
        fmt::format("{} {} pixel ({}), but {} is {}", NameWorkItem(*group.running), Verb(group.sites[site]),
                    fmt::join(coordinates, ", "), info.name, fmt::join(extents, " x "))}});
}

void ReportImageMisuse(const ImageArgument& image, std::string_view reason, bool write) {
  const Group& group = *ThreadsGroup();
  const uint32_t site = group.image_site + (write ? 1 : 0);
  if (!Suspect(group, Cause::kUninitializedRead, site, static_cast<uint32_t>(Use::kImage))) return;
  group.report->Add(Cause::kUninitializedRead,
                    fmt::format("undefined values are {} {}: {}", write ? "written to" : "read from",
                                NameRegion(group.region_infos[image.region]), reason),
                    {{group.sites[site], NameWorkItem(*group.running) + " makes this call"}});
}

}  // namespace kcheck::emulator
