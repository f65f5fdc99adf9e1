// Barriers and group functions that only some work-items reach.
#include <fmt/format.h>

#include <algorithm>

#include "devices/emulator/checks/checks.h"
#include "devices/emulator/checks/report.h"

namespace kcheck::emulator {

void ReportDivergence(const Gang& waiting, std::span<const Gang> items) {
  const Group& group = *waiting.first.group;
  if (!Suspect(group, Cause::kBarrierDivergence, waiting.waits_at, 0)) return;
  const Site& site = group.sites[waiting.waits_at];
  const std::string_view scope = site.scope == CollectiveScope::kWorkGroup ? "work-group" : "sub-group";
  const Gang& absent =
      *std::ranges::find_if(items, [&](const Gang& item) { return item.waits_at != waiting.waits_at; });
  std::vector<Report::Part> parts = {
      {site, fmt::format("{} of the {}'s {} work-items wait here, {} among them",
                         std::ranges::count(items, waiting.waits_at, &Gang::waits_at), scope, items.size(),
                         NameWorkItem(waiting.first))}};
  if (absent.waits_at == 0) {
    parts[0].what += fmt::format("; {} has ended", NameWorkItem(absent.first));
  } else {
    parts.push_back({group.sites[absent.waits_at], NameWorkItem(absent.first) + " waits here"});
  }
  const std::string what = site.kind != Site::Kind::kBarrier           ? fmt::format("{} function", scope)
                           : site.scope == CollectiveScope::kWorkGroup ? "barrier"
                                                                       : "sub-group barrier";
  group.report->Add(Cause::kBarrierDivergence, fmt::format("only part of a {} reaches a {}", scope, what),
                    parts);
}

void ReportDisagreement(const Gang& waiting, std::string_view summary) {
  const Group& group = *waiting.first.group;
  if (!Suspect(group, Cause::kBarrierDivergence, waiting.waits_at, 1)) return;
  group.report->Add(
      Cause::kBarrierDivergence, std::string(summary),
      {{group.sites[waiting.waits_at], NameWorkItem(waiting.first) + " is among those that wait here"}});
}

}  // namespace kcheck::emulator
