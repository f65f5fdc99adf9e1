// Launches one job on mirrors: on a device, or on the emulator as a board.
#pragma once

#include "harness/targets/catalog.h"

namespace kcheck::capture {

bool IsEmulated(const Target& target);
// Nothing where the job did not run to its end.
std::optional<Changes> ChangesOf(const Outcome& outcome);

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
  // A target's twin is the emulator as that device.
  Outcome OnTwin(const Target& target, const Job& job, Worker worker = Worker::kKept);

 private:
  TargetCatalog& catalog_;
  RunOptions options_;
  Sessions sessions_;
};

}  // namespace kcheck::capture
