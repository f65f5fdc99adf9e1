// Collects a launch's findings, one for each fault, and words their parts.
#pragma once

#include <functional>
#include <map>
#include <set>

#include "core/finding.h"
#include "devices/emulator/checks/held_doubts.h"
#include "devices/emulator/checks/state.h"

namespace kcheck::emulator {

// A site's place in the source, with its callers.
using Locator = std::function<FindingSite(const Site&)>;

class Report {
 public:
  Report(std::string kernel, Locator locate) : kernel_(std::move(kernel)), locate_(std::move(locate)) {}

  // Whether the fault is still to be added. `detail` tells faults at one site apart.
  bool IsNew(Cause cause, uint32_t site, uint32_t detail);

  struct Part {
    const Site& site;
    std::string what;
  };
  void Add(Cause cause, std::string summary, const std::vector<Part>& parts, Status status = Status::kFail);
  // The read at that site raced on that region.
  void NoteRacingRead(uint32_t site, uint32_t region) { racing_reads_.emplace(region, site); }
  Finding Describe(Cause cause, std::string summary, const std::vector<Part>& parts) const;
  // For an uninitialized value that the read at `site` took from `region`. It is left out if that read may
  // have come before the write that it races with. One that is `stored` waits for the host to read it.
  void AddUninitializedUse(uint32_t site, uint32_t region, std::shared_ptr<UninitializedStore> use,
                           bool stored);

  // The findings and the uninitialized stores.
  LaunchResult Take(std::span<const Site> sites);

  // What uninitialized.cpp keeps for one run of a launch.
  struct UninitializedTrail {
    bool follows_stores = true;  // Not in a run that will be undone.
    bool may_ask_again = false;  // The launch can run again with valid bits for all that it writes.
    bool asks_again = false;
    std::map<std::array<uint64_t, 3>, std::shared_ptr<UninitializedStore>>
        stores;  // By site, region and origin.
    std::map<uint64_t, std::shared_ptr<UninitializedStore>>
        loaded;                                 // By origin: the earlier launch's store that it read.
    std::map<uint32_t, uint64_t> undefined_in;  // By local or private region: an undefined value's origin.
  } trail;
  HeldDoubts held_doubts;  // Stale unless Group::holds_doubts.

 private:
  struct UninitializedRead {
    uint32_t site;
    uint32_t region;
    std::shared_ptr<UninitializedStore> use;
    bool stored;
  };
  bool FollowsFromRace(const UninitializedRead& read, std::span<const Site> sites) const;

  std::string kernel_;
  Locator locate_;
  std::vector<std::vector<std::pair<Cause, uint32_t>>> seen_;  // By site.
  std::vector<Finding> findings_;
  std::set<std::pair<uint32_t, uint32_t>> racing_reads_;  // Regions and sites.
  std::vector<UninitializedRead> uninitialized_reads_;
};

// Notes that something is amiss. True if the caller should now add a finding to the group's report.
inline bool Suspect(const Group& group, Cause cause, uint32_t site, uint32_t detail) {
  if (group.report != nullptr) return group.report->IsNew(cause, site, detail);
  group.Raise(Suspicion::kFault);
  return false;
}

// "work-item (3, 0, 0) of group (1, 0, 0)"
std::string NameWorkItem(const Group& launch, uint64_t group, uint32_t item);
std::string NameWorkItem(const WorkItem& item);
// "local array left", "argument x"
std::string NameRegion(const RegionInfo& region);
// "left[0][3]"
std::string NameElement(const RegionInfo& region, int64_t offset);
// "reads", "writes", "atomically updates"
std::string_view Verb(const Site& site);

}  // namespace kcheck::emulator
