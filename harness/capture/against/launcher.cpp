#include "harness/capture/against/launcher.h"

#include "core/error.h"
#include "harness/targets/traits.h"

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

Profile ProfileOfTwin(const Side& side) {
  const int64_t width = side.sub_group_width.value_or(0);
  return IsEmulated(side.target) || !IsSubGroupSize(width) ? side.target.profile()
                                                           : WithSubGroupWidth(side.target.profile(), width);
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

Outcome MirrorLauncher::OnTwin(const Side& side, const Job& job, Worker worker) {
  return IsEmulated(side.target) ? On(side.target, job, worker) : As(ProfileOfTwin(side), job, worker);
}

}  // namespace kcheck::capture
