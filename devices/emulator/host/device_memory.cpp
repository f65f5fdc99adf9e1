#include "devices/emulator/host/device_memory.h"

#include <algorithm>
#include <map>

#include "devices/emulator/host/lasting.h"
#include "devices/emulator/host/report.h"

namespace kcheck::emulator {
namespace {

// Many stacks end at one line, and are added up by it. Only so many are described for that.
constexpr size_t kMostDescribedPlaces = 64;
constexpr size_t kMostReportedPlaces = 3;

struct Share {
  int64_t bytes = 0;
  int64_t allocations = 0;
};

struct PlaceOfMemory {
  Share now;
  // It is brought up to date before the first change after a peak, so a peak costs nothing.
  Share at_peak;
  uint64_t peak_number = 0;
};

struct DeviceMemory {
  std::map<const CallSite*, PlaceOfMemory> places;
  int64_t bytes = 0, peak = 0, reported_peak = 0;
  uint64_t peak_number = 0;

  Share AtPeak(PlaceOfMemory& place) const {
    if (std::exchange(place.peak_number, peak_number) != peak_number) place.at_peak = place.now;
    return place.at_peak;
  }

  void Change(const CallSite* site, int64_t size, int64_t allocations) {
    PlaceOfMemory& place = places[site];
    AtPeak(place);
    place.now = {place.now.bytes + size, place.now.allocations + allocations};
    bytes += size;
    if (bytes <= peak) return;
    peak = bytes;
    ++peak_number;
  }
};

}  // namespace

void NoteAllocated(const CallSite* place, size_t bytes) {
  const HostLock lock;
  Lasting<DeviceMemory>().Change(place, static_cast<int64_t>(bytes), 1);
}

void NoteFreed(const CallSite* place, size_t bytes) {
  const HostLock lock;
  Lasting<DeviceMemory>().Change(place, -static_cast<int64_t>(bytes), -1);
}

size_t AllocatedBytes() {
  const HostLock lock;
  return Lasting<DeviceMemory>().bytes;
}

void ReportPeak() {
  const HostLock lock;
  auto& memory = Lasting<DeviceMemory>();
  if (FolderOfKcheck().empty() || std::exchange(memory.reported_peak, memory.peak) == memory.peak) return;
  std::multimap<int64_t, std::pair<const CallSite*, Share>, std::greater<>> largest;
  for (auto& [site, place] : memory.places) {
    const Share share = memory.AtPeak(place);
    if (site != nullptr && share.bytes > 0) largest.emplace(share.bytes, std::pair(site, share));
    if (largest.size() > kMostDescribedPlaces) largest.erase(std::prev(largest.end()));
  }
  MemoryPeak peak{.bytes = memory.peak};
  for (const auto& [bytes, each] : largest) {
    std::vector<StackFrame> stack = each.first->Describe().stack;
    auto same =
        std::ranges::find_if(peak.places, [&](const auto& place) { return IsSameCall(place.stack, stack); });
    if (same == peak.places.end()) same = peak.places.insert(same, {.stack = std::move(stack)});
    same->bytes += bytes;
    same->allocations += each.second.allocations;
  }
  std::ranges::stable_sort(peak.places, std::greater(), &MemoryPeak::Place::bytes);
  peak.places.resize(std::min(peak.places.size(), kMostReportedPlaces));
  TellKcheck(PeakLine(peak));
}

}  // namespace kcheck::emulator
