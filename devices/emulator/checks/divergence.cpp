// Barriers and group functions that only some work-items reach.
#include <fmt/format.h>

#include <algorithm>

#include "devices/emulator/checks/checks.h"
#include "devices/emulator/checks/report.h"

namespace kcheck::emulator {

void ReportDivergence(const WorkItem& waiting, std::span<const WorkItem> items) {
  const Group& group = *waiting.group;
  if (!Suspect(group, Cause::kBarrierDivergence, waiting.waits_at, 0)) return;
  const Site& site = group.sites[waiting.waits_at];
  const std::string_view scope = site.meeting == Meeting::kWorkGroup ? "work-group" : "sub-group";
  const WorkItem& absent =
      *std::ranges::find_if(items, [&](const WorkItem& item) { return item.waits_at != waiting.waits_at; });
  std::vector<Report::Part> parts = {
      {site, fmt::format("{} of the {}'s {} work-items wait here, {} among them",
                         std::ranges::count(items, waiting.waits_at, &WorkItem::waits_at), scope,
                         items.size(), NameWorkItem(waiting))}};
  if (absent.waits_at == 0) {
    parts[0].what += fmt::format("; {} has ended", NameWorkItem(absent));
  } else {
    parts.push_back({group.sites[absent.waits_at], NameWorkItem(absent) + " waits here"});
  }
  const std::string what = site.kind != Site::Kind::kBarrier     ? fmt::format("{} function", scope)
                           : site.meeting == Meeting::kWorkGroup ? "barrier"
                                                                 : "sub-group barrier";
  group.report->Add(Cause::kBarrierDivergence, fmt::format("only part of a {} reaches a {}", scope, what),
                    parts);
}

void ReportDisagreement(const WorkItem& waiting, std::string_view summary) {
  const Group& group = *waiting.group;
  if (!Suspect(group, Cause::kBarrierDivergence, waiting.waits_at, 1)) return;
  group.report->Add(
      Cause::kBarrierDivergence, std::string(summary),
      {{group.sites[waiting.waits_at], NameWorkItem(waiting) + " is among those that wait here"}});
}

}  // namespace kcheck::emulator
