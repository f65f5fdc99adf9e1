// An outcome: what happened to a job, with no judgement of what that means.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/finding.h"
#include "core/kernel_parameter.h"
#include "core/process.h"
#include "core/tensor.h"

namespace kcheck {

// In the order of KcPhase.
enum class Phase { kSetup, kBuild, kLaunch, kReadBack, kTeardown };
constexpr auto NamesOf(Phase /*tag*/) {
  return NameTable("set-up", "build", "launch", "read-back", "teardown");
}

// "CL_OUT_OF_RESOURCES (-5)".
std::string ErrorName(int code);

struct LocalArray {
  std::string declaration;  // "stage[16][2049] of float"
  int64_t bytes = 0;
  int line = 0;
};

// What a driver's queries or a compiler say of one kernel.
struct KernelFigures {
  std::string kernel;
  std::optional<int64_t> local_bytes;  // Declared in the source; `local` arguments come on top.
  std::optional<int64_t> private_bytes;
  std::optional<int64_t> max_work_group_size;
  Shape required_local;  // reqd_work_group_size
  std::optional<int64_t> registers;
  // Whose count it is, where not the board's own compiler's: "Mesa 25.0.7's compiler for the Mali-T860".
  std::string registers_from;
  std::optional<int64_t> spill_bytes;
  std::optional<int64_t> parameter_bytes;
  std::optional<int64_t> constant_bytes;  // Of `constant` variables in the source.
  std::vector<int> constant_args;         // Positions of `constant` pointer arguments.
  std::vector<LocalArray> local_arrays;
  bool takes_any_width = false;  // It uses sub-groups and requires no width. Only the emulator tells.
  std::optional<int64_t> sub_group_width;  // Asked only for a job on mirrors.
  std::optional<std::vector<KernelParameter>> parameters;
};

// What the checks found in one buffer after a round.
struct BufferFault {
  int buffer = 0;
  int64_t margin_elements = 0;  // Changed outside the buffer.
  int64_t margin_index = 0;     // The first of those, counted from the buffer's start; may be negative.
  int64_t changed = 0;          // Elements of an `in` buffer.
  int64_t first_changed = 0;
  int64_t unwritten = 0;
  int64_t first_unwritten = 0;
  int64_t wrong = 0;
  int64_t worst = 0;
};

struct Outcome {
  enum class End {
    kCompleted,  // Every call succeeded; `faults` says whether the numbers are right.
    kRefused,    // `call` returned `code`.
    kDied,       // The process ended by `signal`, or with `exit_code`.
    kTimedOut,
    kLost,  // The device or the link failed, for the reason in `log`; this says nothing of the kernel.
    kTookBoardsDown,  // Twice, a board that was healthy stopped working under this job.
  };

  End end = End::kCompleted;
  Phase phase = Phase::kSetup;
  std::string call;
  int code = 0;
  int signal = 0;
  int exit_code = 0;
  int launch = -1;          // The launch under way, as an index into Job::launches.
  int argument = -1;        // For clSetKernelArg.
  int buffer = -1;          // For calls that make, write or read a buffer.
  int round = 0;            // The round under way: the job stops at the first with a fault.
  bool used_cache = false;  // The driver may have taken its build from a cache that we cannot verify.
  bool advancing = false;   // It timed out on the emulator, whose work-groups were still ending.
  std::string build_log;
  std::string log;  // What the driver and the kernel printed.
  std::vector<KernelFigures> kernels;
  std::vector<BufferFault> faults;
  std::vector<Finding> findings;  // From a device that checks each access.
  std::vector<Finding> risks;     // Its findings that fail nothing. The job goes on after them.
  std::string unsupported;        // What the device lacks to check the job. The kernel is not at fault.
  // Where the emulator tried each of a board's sub-group widths. The rest is of the first wrong one.
  std::vector<int64_t> right_widths, wrong_widths;
  bool assumed_features = false;  // It built only with features that the board is not known to have.
  // By buffer: what the outputs held after that round, where they were asked for or are at fault.
  std::vector<Blob> outputs;
  // Of a job that was timed: the seconds of each pass over its launches, by the driver's events.
  std::vector<double> times;
  double waiting = 0;  // Meanwhile, the share of their time for which the worker's threads lacked a core.

  Exit exit() const { return {exit_code, signal, end == End::kTimedOut}; }
  bool clean() const { return end == End::kCompleted && faults.empty() && findings.empty(); }
};

}  // namespace kcheck
