// A result: what an outcome means, for one test, variant and device.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/cause.h"
#include "core/finding.h"
#include "core/kernel_time.h"
#include "core/magnitudes.h"
#include "core/memory_peak.h"
#include "core/names.h"
#include "core/schedule.h"
#include "core/tensor.h"

namespace kcheck {

enum class Numerics { kUnchecked, kChecked };
constexpr auto NamesOf(Numerics /*tag*/) { return NameTable("unchecked", "checked"); }

// How much of one resource a variant takes, whether or not it fits.
struct Usage {
  Cause resource = Cause::kLocalMemory;
  int64_t needed = 0;
  std::optional<int64_t> limit;
};

// Where an output is wrong, shrunk to a picture.
struct MismatchMap {
  std::string buffer;
  Shape shape;
  int width = 0;
  int height = 0;
  std::string cells;  // Row by row: '0' where all is right, up to '9' where all is wrong.
};

// A failure that is no finding: wrong numbers, a refusal, a program's exit.
struct OwnFailure {
  Cause cause = Cause::kCrash;
  std::string message;
};

// Launches of one kernel that followed each other in a process.
struct LaunchSeries {
  std::string kernel;
  int64_t first = 1;  // Counted from 1 in that process.
  int64_t count = 1;
};

// The meaning of one run of one variant. Probes give these too.
struct Verdict {
  Status status = Status::kPass;
  std::optional<Cause> cause;
  Evidence evidence = Evidence::kObserved;
  Numerics numerics = Numerics::kUnchecked;
  // Where the outputs were compared, but a trivial wrong output would have passed too.
  std::string unchecked_because;
  bool left_out = false;  // Some of what was asked for was not run or not seen, so the run is not complete.
  std::optional<int64_t> needed;
  std::optional<int64_t> limit;
  std::string kernel;
  std::string message;               // One line: "local memory, 131,136 bytes needed, 32,768 available".
  std::vector<std::string> details;  // A line each: "stage[16][2049] of float, line 2".
  // Tells failures of one cause apart. It holds no figure that moves with a knob, no path and no address.
  std::string signature;
  std::string log;
  std::vector<Usage> usage;
  std::optional<MismatchMap> mismatch;
  std::vector<Finding> findings;  // Where one fails, the cause and the message above are a finding's.
  // Beside failing findings. It may only follow from them, so it is no finding itself, but a baseline that
  // accepts them must accept this too.
  std::optional<OwnFailure> also;
  std::string gap;                          // Why a failure is `left_out` too.
  std::string printed;                      // By kernels that call printf.
  std::vector<std::string> launched;        // The kernels of a whole program.
  int64_t launch_count = 0;                 // Of a whole program.
  std::vector<LaunchSeries> launch_order;   // The first of those, one process after another.
  std::optional<MemoryPeak> device_memory;  // Of a whole program on the emulator.
  Magnitudes magnitudes;                    // Likewise.
  bool bad_input = false;                   // An error that is the case file's fault.

  bool failed() const { return status == Status::kFail || status == Status::kFlaky; }
  bool succeeded() const { return status == Status::kPass || status == Status::kBuilt; }
  // It gets a diagnosis and a dump.
  bool needs_diagnosis() const { return failed() || (status == Status::kRisk && cause); }
  // It was run, or held against a profile, and did not fail.
  bool survived() const { return succeeded() || status == Status::kRisk; }
};

// `why` may have several lines.
Verdict ErrorVerdict(std::string_view why);
// Its failure apart from any findings.
std::optional<OwnFailure> OwnFailureOf(const Verdict& verdict);
// The finding that the verdict reports: a new one before a known one, a failure before a risk, and then the
// gravest. There must be one.
const Finding& LeadOf(const std::vector<Finding>& findings);
// Copies the finding's cause, kernel, message and evidence to the verdict.
void LeadWith(const Finding& finding, Verdict& verdict);

struct Fix {
  KnobValues changes;
  Numerics numerics = Numerics::kUnchecked;
  std::optional<int64_t> needed;  // Of the resource that had run out.
  std::optional<Cause> risk;      // It ran and matched, but an estimate says it may fail this other way.
  std::optional<KernelTime> kernel_seconds;
};

struct Diagnosis {
  std::vector<std::string> responsible;
  std::vector<Fix> fixes;
  int probes = 0;
  bool complete = true;
  bool inferred = false;  // Measured resource figures ruled out some schedules, which were not run.
  // Changes that ran cleanly under a check that could not have failed. They are leads, not fixes.
  std::vector<KnobValues> unconfirmed;
};

// How a result stands against `expect:` or a baseline.
enum class Standing {
  kPlain,  // Nothing was said of it: a failure is new.
  kKnown,  // It failed as expected.
  kFixed,  // A failure was expected and did not come.
};
constexpr auto NamesOf(Standing /*tag*/) { return NameTable("plain", "known", "fixed"); }

struct Result {
  std::string case_file;
  std::string test;
  std::string device;
  std::string driver;  // The name and version of what built and ran it.
  KnobValues knobs;
  Verdict verdict;
  Standing standing = Standing::kPlain;
  std::string tolerance;  // Where the case overrides the bound.
  std::optional<Diagnosis> diagnosis;
  std::string dump;      // Relative to the output folder.
  std::string dump_of;   // Where the dump holds another failure like this one: that variant's name.
  std::string identity;  // Changes with the job, its reference and the driver.
  double seconds = 0;
  bool from_baseline = false;  // `standing` comes from a baseline, not from `expect:`.
  std::optional<KernelTime> kernel_seconds;
  std::optional<KernelTime> baseline_seconds;  // Only beside `kernel_seconds`.
  KnobValues set_params;                       // The params that --set named.
  bool voted = false;  // It has no reference, and was held against the test's other variants.
  bool is_program = false;
  bool gap_accepted = false;  // By a baseline, for a failure that is `left_out` too.

  // A .cl file with no case: each of its kernels is a test.
  bool is_of_bare_source() const { return case_file.ends_with(".cl") && !is_program; }
  // Nothing unless both this run and the baseline have a time for it.
  std::optional<Pace> pace() const {
    if (!kernel_seconds || !baseline_seconds) return std::nullopt;
    return ComparePace(*baseline_seconds, *kernel_seconds);
  }
};

// The result's dump, and each of its findings'. Some may be empty or the same.
std::vector<std::string*> DumpsOf(Result& result);

// The failures of one test on one device that share a signature.
struct FailureGroup {
  std::string case_file;
  std::string test;
  std::string device;
  std::vector<size_t> members;  // Indices into the run's results.
  // A `where` rule that keeps the variants that passed and leaves these out; empty where none was found.
  std::string where;
};

// One `kcheck run`, or several merged.
struct Run {
  std::vector<Result> results;
  std::vector<FailureGroup> groups;
  bool complete = false;
  int shard = 1;
  int shards = 1;
  std::vector<std::string> notes;  // What was and was not covered, and other facts about the whole run.
  std::string plan;                // The same for every shard of one run.
  int64_t planned = 0;             // The results that it was to have; 0 where that is not known.
  int64_t journal_start = 0;       // The records in its journal that earlier runs left.
  // It is not complete for one reason alone: results that are `left_out`, which a baseline can accept.
  bool only_left_out = false;
};

}  // namespace kcheck
