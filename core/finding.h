// A finding: one fault that a checking device saw in a kernel or in a program's calls, or that a profile
// foresees for a program's launch.
#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/cause.h"
#include "core/status.h"

namespace kcheck {

// One call in a kernel's stack or the host's.
struct StackFrame {
  std::string function;
  std::string file;    // Empty for a source that was a string, until that is traced to its file.
  int line = 0;        // 0 where it is unknown.
  std::string text;    // In a kernel: that line of the source. On the host, with no line: "+0x1a2b".
  std::string source;  // In a kernel: the hash of the string that holds the line.
  std::string module;  // On the host: the program or library.
};

inline constexpr std::string_view kPythonModule = "python";  // That of the interpreter's own frames.

// One place in the source that takes part in a finding. A race has at least two.
struct FindingSite : StackFrame {
  std::string what;  // "work-item (3, 0, 0) of group (1, 0, 0) writes left[0][3]"; may be empty.
  std::vector<StackFrame> callers;  // Innermost first.
};

// Where a launch came from.
struct Enqueuer {
  std::vector<StackFrame> stack;  // Innermost first.
  std::string process;            // Its command line.
  std::string pytest;             // The test that was running.
};

// One call of OpenCL that takes part in a fault of the host's.
struct HostCall {
  std::string what;               // "clReleaseMemObject released it"
  std::vector<StackFrame> stack;  // Innermost first.
};

struct Finding {
  Cause cause = Cause::kOutOfBounds;
  std::string kernel;
  // "read-write race on local array left". No line, index or address: equal faults have equal summaries.
  std::string summary;
  std::vector<FindingSite> sites;
  Status status = Status::kFail;  // Or kRisk.
  Evidence evidence = Evidence::kObserved;
  std::vector<std::string> details;
  int64_t count = 1;            // The launches that had it.
  int64_t launch = 0;           // The first of them, from 1 in its process; 0 where that is unknown.
  Enqueuer host;                // Of that launch.
  std::vector<HostCall> calls;  // Only for a host fault. `host` repeats the first call's stack.
  bool known = false;           // `expect:` or a baseline accepts it.
  std::string dump;             // Relative to the output folder.

  bool fails() const { return status == Status::kFail; }
};

inline constexpr std::string_view kBetweenGroups = " between work-groups";
// A summary without what changes with the launch's sizes.
std::string FaultName(std::string_view summary);

// "rms_norm.cl:59", or "line 59" where there is no file.
std::string PlaceOf(const StackFrame& frame);
// The line's text, cut to a length that a report can show.
std::string QuotedLine(const StackFrame& frame);
// Its first place, in the kernel or else on the host. Null where no line is known.
const StackFrame* FirstPlaceOf(const Finding& finding);
// The summary, with that place.
std::string MessageOf(const Finding& finding);
bool IsSamePlace(const StackFrame& a, const StackFrame& b);
// A host stack without its innermost frames in system libraries or Python packages. If it has no other
// frames, they stay.
std::span<const StackFrame> OwnFrames(const std::vector<StackFrame>& stack);
// Whether two stacks of the host end at one call, whatever lies further out.
bool IsSameCall(const std::vector<StackFrame>& a, const std::vector<StackFrame>& b);
// The function's name without C++ parameters and template arguments, which can fill many lines.
std::string BareFunction(const StackFrame& frame);
// "load (model.c:12)"
std::string NameHostFrame(const StackFrame& frame);
void ForEachHostFrame(Finding& finding, const std::function<void(StackFrame&)>& visit);
// Each frame of each site.
void ForEachFrame(Finding& finding, const std::function<void(StackFrame&)>& visit);

// Keeps each fault once. Lines of one function that go wrong on one array, under the same callers, are one
// fault. So are races, or lost barriers, that share a line.
struct Addition {
  size_t index = 0;     // Of the fault in `findings`.
  bool is_new = false;  // Otherwise its count is left to the caller.
  bool has_new_sites = false;
};
Addition AddFinding(const Finding& finding, std::vector<Finding>& findings);

// For a person. Findings that differ only in their callers are shown as one, so each of these is a group.
std::vector<std::vector<const Finding*>> GroupByFault(const std::vector<Finding>& findings);
// "data-race in kernel k: read-write race on local array left".
std::string HeadingOf(const Finding& finding);
// Its places in the kernel and on the host, a line each.
std::vector<std::string> LinesOf(const std::vector<const Finding*>& fault);
// Each fault's heading, with its lines indented below.
std::vector<std::string> DescribeFindings(const std::vector<Finding>& findings);

}  // namespace kcheck
