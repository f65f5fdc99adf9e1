// A recording (devices/capture/recording.h), read back: what each process built and launched, and what
// failed.
#pragma once

#include <array>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "core/files.h"
#include "core/outcome.h"
#include "core/result.h"

namespace kcheck::capture {

// A buffer, the part of one that a launch's arguments cover, or an image. The codes are OpenCL's.
struct RecordedRegion {
  int64_t size = 0;
  uint32_t type = 0;
  uint32_t order = 0;
  uint32_t channel = 0;
  std::array<int64_t, 3> extent{};
  bool read_only = false;  // CL_MEM_READ_ONLY
};

struct RecordedArgument {
  enum class Kind { kUnset, kEmpty, kBytes, kMemory, kSampler };

  Kind kind = Kind::kUnset;
  std::string bytes;
  size_t region = 0;
  int64_t offset = 0;
  int64_t size = 0;                   // Of a memory object, or as given with a null value.
  std::array<uint32_t, 3> sampler{};  // Normalized, addressing, filter.
  // As far as the driver describes it, which tells no kind or size. Where it does not, the space is kGeneric.
  KernelParameter declared;
};

struct RecordedContents {
  int code = 0;
  std::optional<std::vector<std::string>>
      blobs;  // By region. None past the limit, or where `code` is an error.
};

struct RecordedLaunch {
  uint64_t number = 0;
  uint64_t key = 0;  // Equal launches share it.
  bool repeat = false;
  std::string kernel;
  std::string program;  // Empty where there is no source; `origin` then says why.
  std::string origin;
  std::string obstacle;
  std::string device;
  Shape global, local, offset;
  bool fixed_local = false;
  std::vector<RecordedArgument> arguments;
  std::vector<RecordedRegion> regions;
  std::vector<std::array<size_t, 2>> aliases;  // Regions over the same memory, of which one is an image.
  std::optional<RecordedContents> before, after;
  std::string failure;
  std::vector<uint64_t> demands;   // See devices/capture/launch_plan.h.
  std::vector<uint64_t> findings;  // The slots of those that it was the first to have.
  Enqueuer caller;                 // Where the emulator refused it.
};

// A build that failed, or whose kernel was refused before any launch.
struct FailedBuild {
  std::string program;
  std::string kernel;
  std::string failure;
};

// A build or launch that went wrong; or, in set-up, an image whose format the device lacks.
struct Incident {
  Phase phase = Phase::kBuild;
  std::string call;
  int code = 0;  // None where the process ended inside it.
  std::string kernel;
  std::string log;
  bool survived = false;  // The process launched again afterwards.
};

struct Recording {
  Path folder;
  std::vector<RecordedLaunch> launches;       // Distinct, in the order in which they came.
  std::map<uint64_t, RecordedLaunch> traced;  // By key: the first of each that a trace has.
  std::vector<FailedBuild> builds;
  std::vector<std::string> failures;  // The first failing call, then each process that ended in mid-work.
  std::optional<Incident> first_refusal, cut_short;
  std::set<std::string> programs, kernels;  // All that were built, and all that were launched.
  uint64_t build_count = 0;
  uint64_t launch_count = 0;
  std::vector<LaunchSeries> launch_order;  // Of the first launches, one process after another.
  uint64_t left_out = 0;
  // By recording.h's reason, then by the name of a kernel or a function.
  std::map<std::string, std::map<std::string, uint64_t>> missed;
  std::vector<std::string> refused_binaries;  // What the driver said of each.
  uint64_t longest_queue = 0;                 // Launches with no wait among them.
  std::string longest_queue_kernel;
  int write_error = 0;

  // Throws InputError where it is missing.
  std::string Blob(const std::string& name) const;
};

// A translation unit as the compiler got it. Sources are blobs.
struct RecordedUnit {
  std::string source;
  std::map<std::string, std::string> includes;
  std::string options;
};

// An errno, where the recorder could not write something.
int WriteErrorOf(const Path& folder);

// These throw InputError where the recording is damaged.
Recording ReadRecording(const Path& folder);
std::vector<RecordedUnit> ReadUnits(const Recording& recording, const std::string& program);

}  // namespace kcheck::capture
