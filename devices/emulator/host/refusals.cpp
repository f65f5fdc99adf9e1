#include "devices/emulator/host/refusals.h"

#include <CL/cl.h>
#include <fmt/core.h>

#include <algorithm>
#include <deque>
#include <map>
#include <set>

#include "core/outcome.h"
#include "core/text.h"
#include "devices/emulator/host/lasting.h"
#include "devices/emulator/host/report.h"

namespace kcheck::emulator {
namespace {

constexpr size_t kRememberedLaunches = 64;
constexpr size_t kMostToldRefusals = 100;

// The others make an object or answer a question, and a program tests their result to learn what a driver
// has.
constexpr auto kCallsThatGiveWork = std::to_array<std::string_view>(
    {"clEnqueue", "clCommand", "clSetKernelArg", "clSetUserEventStatus", "clSetEventCallback",
     "clWaitForEvents", "clFinish", "clFlush", "clRetain", "clRelease"});

struct RefusedCall {
  const CallSite* site = nullptr;
  Refusal refusal;
  LaunchAttempt attempt;

  std::string Describe() const {
    return fmt::format("{} returned {}{}{}", site->function(), ErrorName(refusal.code),
                       refusal.reason.empty() ? "" : ": ", refusal.reason);
  }
  HostFault Fault() const {
    return {.summary = Describe(),
            .calls = {{site, fmt::format("{} was refused, and did nothing", site->function())}},
            .kernel = refusal.kernel,
            .launch = attempt.launch};
  }
};

struct Refusals {
  std::deque<LaunchAttempt> accepted;
  std::map<std::pair<uint64_t, uint64_t>, RefusedCall> of_sizes;  // By work and way.
  std::set<std::string> told;
  RefusedCall last_request;  // For an object or a build.
};

// It explains a program that gives up there.
void TellRefusal(const RefusedCall& call) {
  auto& told = Lasting<Refusals>().told;
  if (told.size() < kMostToldRefusals && told.insert(call.Describe()).second)
    TellKcheck(RefusedLine(call.Describe()));
}

bool FollowsFrom(const RefusedCall& call, const RefusedCall& earlier) {
  return earlier.site != nullptr &&
         (call.refusal.is_of_null || (call.refusal.code == CL_INVALID_PROGRAM_EXECUTABLE &&
                                      Contains(earlier.site->function(), "Program")));
}

}  // namespace

void NoteRefusal(const Refusal& refusal) {
  const std::string_view function = ApiCall::Function();
  // Tidying up often releases null.
  if (refusal.is_reported || refusal.code == CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST ||
      function.starts_with("clGet") || (refusal.is_of_null && function.starts_with("clRelease")))
    return;
  const RefusedCall call{ApiCall::Site(), refusal};
  if (call.site == nullptr) return;
  const HostLock lock;
  RefusedCall& request = Lasting<Refusals>().last_request;
  if (std::ranges::none_of(kCallsThatGiveWork, [&](auto start) { return function.starts_with(start); })) {
    if (FollowsFrom(call, request)) return;
    TellRefusal(call);
    if (!function.starts_with("clSet")) request = call;
  } else if (FollowsFrom(call, request)) {
    HostFault fault = request.Fault();
    fault.calls.push_back(
        {call.site, fmt::format("the program went on, and gave {} a null handle", function)});
    ReportHostFault(fault);
  } else {
    ReportHostFault(call.Fault());
  }
}

void NoteAcceptedLaunch(const LaunchAttempt& attempt) {
  const HostLock lock;
  auto& [accepted, refused, told, request] = Lasting<Refusals>();
  if (accepted.size() == kRememberedLaunches) accepted.pop_front();
  accepted.push_back(attempt);
  for (auto each = refused.lower_bound({attempt.work, 0});
       each != refused.end() && each->first.first == attempt.work;) {
    const RefusedCall& call = each->second;
    const bool is_mended = call.attempt.way != attempt.way;
    if (is_mended) TellKcheck(SettledLine({call.refusal.kernel, call.attempt.launch}));
    each = is_mended ? refused.erase(each) : std::next(each);
  }
}

void NoteRefusedLaunch(const LaunchAttempt& attempt, const Refusal& refusal) {
  const std::string settled = SettledLine({refusal.kernel, attempt.launch});
  if (refusal.code != CL_INVALID_WORK_GROUP_SIZE && refusal.code != CL_INVALID_WORK_ITEM_SIZE &&
      refusal.code != CL_OUT_OF_RESOURCES) {
    TellKcheck(settled);
    return NoteRefusal(refusal);
  }
  const RefusedCall call{ApiCall::Site(), refusal, attempt};
  if (call.site == nullptr) return;
  const HostLock lock;
  auto& refusals = Lasting<Refusals>();
  TellRefusal(call);
  const bool was_done = std::ranges::any_of(refusals.accepted, [&](const LaunchAttempt& other) {
    return other.work == attempt.work && other.way != attempt.way;
  });
  if (was_done) return TellKcheck(settled);
  refusals.of_sizes.try_emplace({attempt.work, attempt.way}, call);
}

void ReportRefusedSizes() {
  const HostLock lock;
  std::map<int64_t, const RefusedCall*> in_order;
  for (const auto& [key, call] : Lasting<Refusals>().of_sizes) in_order[call.attempt.launch] = &call;
  for (const auto& [launch, call] : in_order) ReportHostFault(call->Fault());
}

}  // namespace kcheck::emulator
