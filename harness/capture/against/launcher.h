// Launches one job on mirrors: on a device, or on the emulator as a board.
#pragma once

#include "harness/targets/catalog.h"

namespace kcheck::capture {

bool IsEmulated(const Target& target);
// Nothing where the job did not run to its end.
std::optional<Changes> ChangesOf(const Outcome& outcome);

// One launch as one device ran it.
struct Side {
  const Target& target;
  Job job;
  Changes changes;
  std::optional<int64_t> sub_group_width;  // As its driver gave it for this launch.
};

// A side's twin is the emulator as that device.
Profile ProfileOfTwin(const Side& side);

class MirrorLauncher {
 public:
  enum class Worker {
    kKept,  // It has the buffers and the program already. Its findings may be an earlier job's.
    kFresh,
  };

  MirrorLauncher(TargetCatalog& catalog, RunOptions options)
      : catalog_(catalog), options_(std::move(options)) {}

  // Those of every later job.
  void Use(const Mirrors& mirrors) { options_.mirrors = &mirrors; }
  Outcome On(const Target& target, const Job& job, Worker worker = Worker::kKept);
  Outcome As(const Profile& board, const Job& job, Worker worker = Worker::kKept);
  Outcome OnTwin(const Side& side, const Job& job, Worker worker = Worker::kKept);

 private:
  TargetCatalog& catalog_;
  RunOptions options_;
  Sessions sessions_;
};

}  // namespace kcheck::capture
