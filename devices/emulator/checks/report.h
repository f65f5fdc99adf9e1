// Collects a launch's findings, one for each fault, and words their parts.
#pragma once

#include <functional>

#include "core/finding.h"
#include "devices/emulator/checks/state.h"

namespace kcheck::emulator {

// The text of a line of the program.
using LineReader = std::function<std::string(const std::string& file, int line)>;

class Report {
 public:
  Report(std::string kernel, LineReader read_line)
      : kernel_(std::move(kernel)), read_line_(std::move(read_line)) {}

  // Whether the fault is still to be added. `detail` tells faults at one site apart.
  bool IsNew(Cause cause, uint32_t site, uint32_t detail);

  struct Part {
    const Site& site;
    std::string what;
  };
  void Add(Cause cause, std::string summary, const std::vector<Part>& parts);

  bool Has(Cause cause) const;
  std::vector<Finding> Take() { return std::move(findings_); }

 private:
  std::string kernel_;
  LineReader read_line_;
  std::vector<std::vector<std::pair<Cause, uint32_t>>> seen_;  // By site.
  std::vector<Finding> findings_;
};

// Notes that something is amiss. True if the caller should now add a finding to the group's report.
inline bool Suspect(const Group& group, Cause cause, uint32_t site, uint32_t detail) {
  if (group.report != nullptr) return group.report->IsNew(cause, site, detail);
  group.suspect->store(true, std::memory_order_relaxed);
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
