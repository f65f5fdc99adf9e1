#include "devices/emulator/host/unmapped.h"

#include <deque>

#include "devices/emulator/host/lasting.h"
#include "devices/emulator/host/report.h"

namespace kcheck::emulator {
namespace {

constexpr size_t kMostQuarantined = 32;
constexpr size_t kMostQuarantinedBytes = size_t{64} << 20;

struct Unmapped {
  Pages pages;
  Rows rows;
  std::string hash;
  const CallSite* map;
  const CallSite* unmap;
};

struct Quarantine {
  std::deque<Unmapped> list;
  size_t bytes = 0;

  void LetOldestGo() {
    const Unmapped& oldest = list.front();
    if (oldest.rows.Hash() != oldest.hash) {
      ReportHostFault(
          {.cause = Cause::kHostRace,
           .summary = "the host wrote through a map after its unmap",
           .calls = {{oldest.unmap, "it was unmapped here"}, {oldest.map, "it was mapped here"}}});
    }
    bytes -= oldest.pages.size();
    list.pop_front();
  }
};

}  // namespace

void CheckUnmapped(Mapping& mapping, const CallSite* unmap) {
  if (!mapping.writes && mapping.host.Hash() != mapping.hash) {
    ReportHostFault({.cause = Cause::kHostRace,
                     .summary = "the host wrote through a map for reading",
                     .calls = {{mapping.site, "it was mapped here"}, {unmap, "it had changed by this unmap"}},
                     .details = {"the device does not get those bytes; map with CL_MAP_WRITE"}});
  }
  if (mapping.pages.data() == nullptr || unmap == nullptr) return;
  auto& quarantine = Lasting<Quarantine>();
  Poison(mapping.host);
  quarantine.bytes += mapping.pages.size();
  quarantine.list.push_back(
      {std::move(mapping.pages), mapping.host, mapping.host.Hash(), mapping.site, unmap});
  while (quarantine.list.size() > kMostQuarantined ||
         (quarantine.list.size() > 1 && quarantine.bytes > kMostQuarantinedBytes))
    quarantine.LetOldestGo();
}

void ReportWritesAfterUnmap() {
  const HostLock lock;
  while (!Lasting<Quarantine>().list.empty()) Lasting<Quarantine>().LetOldestGo();
}

}  // namespace kcheck::emulator
