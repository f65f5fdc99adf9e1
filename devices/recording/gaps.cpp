#include "devices/recording/gaps.h"

#include <fmt/format.h>

#include <algorithm>

#include "core/text.h"
#include "devices/capture/recording.h"

namespace kcheck::capture {
namespace {

std::string LaunchCount(uint64_t count) {
  return WithCommas(static_cast<int64_t>(count)) + (count == 1 ? " launch" : " launches");
}

// The most frequent first.
std::string NamesByCount(const std::map<std::string, uint64_t>& counts) {
  std::vector<std::string> names;
  names.reserve(counts.size());
  for (const auto& [name, count] : counts) names.push_back(name);
  std::ranges::stable_sort(names, std::greater(), [&](const std::string& name) { return counts.at(name); });
  return SomeOf(std::move(names));
}

std::string MissedLine(const std::string& why, uint64_t count, const std::string& names) {
  if (why == kMissedFunction)
    return fmt::format("not recorded: any launch through {}, which the program looked up", names);
  if (why == kMissedDevice)
    return fmt::format("not on the chosen device: {}, on {}", LaunchCount(count), names);
  if (why == kMissedInclude) {
    return fmt::format(
        "not recorded: the file of `#include {}`; the case looks for it in this machine's folders", names);
  }
  const char* reason =
      why == kMissedCommandBuffer
          ? "in a command buffer that can be updated, or has several queues or shared virtual memory"
      : why == kMissedRecordable ? "on one of Qualcomm's recordable queues"
      : why == kMissedNative     ? "which runs a function of the host"
                                 : "made by a call that the recorder does not know";
  return fmt::format("not recorded: {} of {}, {}", LaunchCount(count), names, reason);
}

}  // namespace

std::string SomeOf(std::vector<std::string> names) {
  constexpr size_t kNamed = 3;
  const std::string more = names.size() > kNamed ? fmt::format(" and {} more", names.size() - kNamed) : "";
  names.resize(std::min(names.size(), kNamed));
  return Join(names, ", ") + more;
}

std::vector<std::string> DescribeMissed(const Recording& recording) {
  std::vector<std::string> lines;
  std::string past_limit;
  for (const auto& [why, counts] : recording.missed) {
    uint64_t total = 0;
    for (const auto& [name, count] : counts) total += count;
    if (why == kMissedPastLimit) {
      past_limit = " of " + NamesByCount(counts);
    } else {
      lines.push_back(MissedLine(why, total, NamesByCount(counts)));
    }
  }
  if (recording.left_out > 0) {
    lines.push_back(fmt::format(
        "left out: {}{}, past the limits of {} that differ only in scalars and {} in a process; --launches "
        "records others",
        LaunchCount(recording.left_out), past_limit, kMostScalarVariants, WithCommas(kMostRecordedLaunches)));
  }
  return lines;
}

std::vector<std::string> DescribeHazards(const Recording& recording) {
  std::vector<std::string> lines;
  if (const size_t count = recording.refused_binaries.size(); count > 0) {
    lines.push_back(fmt::format(
        "the driver refused {}: {}. A binary suits one driver only; empty the framework's kernel cache",
        count == 1 ? "a stored binary" : fmt::format("{} stored binaries, the first so", count),
        recording.refused_binaries[0]));
  }
  if (recording.longest_queue >= kLongQueue) {
    lines.push_back(
        fmt::format("a queue grew to {} without a wait, the last of kernel {}. A board's driver may run out "
                    "of memory; call clFinish now and then",
                    LaunchCount(recording.longest_queue), recording.longest_queue_kernel));
  }
  return lines;
}

}  // namespace kcheck::capture
