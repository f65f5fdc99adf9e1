#include "harness/capture/against/launcher.h"

#include "core/error.h"

namespace kcheck::capture {

bool IsEmulated(const Target& target) {
  return target.abilities().checks_accesses && target.abilities().runs_programs_here;
}

std::optional<Changes> ChangesOf(const Outcome& outcome) {
  if (outcome.end != Outcome::End::kCompleted || !outcome.unsupported.empty()) return std::nullopt;
  Changes changes;
  for (const Blob& patch : outcome.outputs) changes.push_back(*patch);
  return changes;
}

Outcome MirrorLauncher::On(const Target& target, const Job& job, Worker worker) {
  ThrowIfInterrupted();
  if (worker == Worker::kKept) return target.Run(job, options_, sessions_);
  RunOptions options = options_;
  options.fresh = true;
  Sessions own;
  return target.Run(job, options, own);
}

Outcome MirrorLauncher::As(const Profile& board, const Job& job, Worker worker) {
  ThrowIfInterrupted();
  Device& device = catalog_.EmulatorAs(board);
  return worker == Worker::kKept ? sessions_.Run(device, job, options_) : device.Open()->Run(job, options_);
}

Outcome MirrorLauncher::OnTwin(const Target& target, const Job& job, Worker worker) {
  return IsEmulated(target) ? On(target, job, worker) : As(target.profile(), job, worker);
}

}  // namespace kcheck::capture
