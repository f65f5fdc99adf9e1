#include "devices/emulator/host/access_log.h"

#include <fmt/core.h>

#include <algorithm>

#include "devices/emulator/host/report.h"

namespace kcheck::emulator {
namespace {

// So each access costs a bounded time, however long the program goes without a wait.
constexpr size_t kMostLoggedAccesses = 1024;

void ReportRace(const CommandAccess& earlier, const CommandAccess& later, const CallSite* made) {
  const CommandOrder &first = *earlier.command, &second = *later.command;
  const bool is_exact = earlier.is_exact && later.is_exact;
  const bool in_one_queue = &first.queue() == &second.queue();
  // Two commands that race in a loop come in both orders, and in several buffers.
  const std::string one = first.Name(), other = second.Name();
  const HostFault fault{
      .cause = Cause::kCommandRace,
      .summary = fmt::format("nothing orders {} and {}", std::min(one, other),
                             one == other ? "another" : std::max(one, other)),
      .calls = {{second.site, later.Describe()},
                {first.site, earlier.Describe()},
                {made, "the memory was allocated here"}},
      .status = is_exact ? Status::kFail : Status::kRisk,
      .launch = second.launch,
      .details = {fmt::format("both {} the same bytes, {}; make the later wait for the earlier's event",
                              is_exact ? "touch" : "may touch",
                              in_one_queue ? "in an out-of-order queue" : "in two queues")}};
  ReportHostFault(fault);
}

}  // namespace

std::string CommandAccess::Describe() const {
  return fmt::format("{} {} it{}{}", command->Name(), writes ? "writes" : "reads",
                     argument.empty() ? "" : " as argument ", argument);
}

void AccessLog::Add(CommandAccess access, const CallSite* made) {
  const CommandOrder& command = *access.command;
  std::erase_if(accesses_, [&](const CommandAccess& earlier) {
    if (earlier.command->awaited()) return true;
    if (earlier.bytes.end() <= access.bytes.begin() || access.bytes.end() <= earlier.bytes.begin())
      return false;
    // Whatever would race with the earlier access then races with this one too.
    if (command.Follows(*earlier.command))
      return (access.writes || !earlier.writes) && access.is_exact >= earlier.is_exact &&
             access.bytes.Includes(earlier.bytes);
    if ((!access.writes && !earlier.writes) || !access.bytes.FirstInCommon(earlier.bytes)) return false;
    ReportRace(earlier, access, made);
    return true;
  });
  if (accesses_.size() == kMostLoggedAccesses) accesses_.erase(accesses_.begin());
  accesses_.push_back(std::move(access));
}

const CommandAccess* AccessLog::AnyNotBefore(const CommandOrder* command) const {
  const auto found = std::find_if(accesses_.rbegin(), accesses_.rend(), [&](const CommandAccess& access) {
    return !(command != nullptr ? command->Follows(*access.command) : access.command->awaited());
  });
  return found != accesses_.rend() ? &*found : nullptr;
}

}  // namespace kcheck::emulator
