#include "devices/farm/board_session.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "core/error.h"
#include "core/text.h"

namespace kcheck {
namespace {

// Accepted ranges are left out: they do not change what the device does.
std::string IdentityOf(const Job& job) {
  std::string text = job.source + job.options;
  for (const Buffer& buffer : job.buffers) text += fmt::format("\n{}", buffer.type.bytes());
  for (const Launch& launch : job.launches) {
    text +=
        Join({launch.kernel, ToString(launch.global), ToString(launch.local), ToString(launch.offset)}, "\n");
    for (const Argument& argument : launch.args)
      text += fmt::format("\n{} {}", argument.size, argument.bytes);
  }
  return Hash(text);
}

// The least that a worker holds: each buffer, and what it was sent.
int64_t BytesOnBoard(const Job& job) {
  std::set<Blob> blobs;
  for (const Round& round : job.rounds) {
    for (const Fill& fill : round.fills) blobs.insert(fill.data);
    for (const Accepted& accepted : round.accepted) blobs.insert({accepted.low, accepted.high});
  }
  int64_t bytes = 0;
  for (const Blob& blob : blobs) bytes += blob ? std::ssize(*blob) : 0;
  for (const Buffer& buffer : job.buffers) bytes += (IsInput(buffer.role) ? 2 : 1) * buffer.type.bytes();
  return bytes;
}

Outcome RunInSlot(Roster::Lease& lease, const Job& job, const RunOptions& options) {
  if (options.fresh && lease.worker && lease.worker->used()) lease.worker.reset();
  try {
    if (!lease.worker) lease.worker = lease.board().StartWorker();
  } catch (const ToolError& error) {
    return {.end = Outcome::End::kLost, .log = error.what()};
  }
  return lease.board().Run(*lease.worker, job, options).outcome;
}

class BoardSession : public Session {
 public:
  explicit BoardSession(BoardPool& pool) : pool_(pool) {}

  Outcome Run(const Job& job, const RunOptions& options) override {
    const int64_t needed = BytesOnBoard(job);
    if (job.build_only() || needed <= pool_.memory()) return Send(job, options);
    const auto is_past_32_bits = [](const Buffer& buffer) { return buffer.type.bytes() > UINT32_MAX; };
    if (pool_.boards()[0]->board.is_32_bit() && std::ranges::any_of(job.buffers, is_past_32_bits))
      return TooLarge(needed);
    // With no rounds, no data goes over and the driver is only asked for the buffers; it may refuse them.
    Job bare = job;
    bare.rounds.clear();
    Outcome outcome = Send(bare, options);
    return outcome.clean() ? TooLarge(needed) : outcome;
  }

 private:
  Outcome TooLarge(int64_t needed) const {
    return {
        .end = Outcome::End::kLost,
        .log = fmt::format("checking it takes {} MiB or more on the board, where a {}worker can have {} MiB",
                           WithCommas(needed >> 20), pool_.boards()[0]->board.is_32_bit() ? "32-bit " : "",
                           WithCommas(pool_.memory() >> 20)),
        .unsupported = "memory"};
  }

  Outcome Send(const Job& job, const RunOptions& options) {
    return pool_.Run({.test = options.test,
                      .identity = [&] { return IdentityOf(job); },
                      .suits = [&](const WorkerLink& worker) { return !options.fresh && worker.Holds(job); },
                      .run = [&](Roster::Lease& lease) { return RunInSlot(lease, job, options); },
                      .alone = options.timed});
  }

  BoardPool& pool_;
};

}  // namespace

std::unique_ptr<Session> OpenBoardSession(BoardPool& pool) { return std::make_unique<BoardSession>(pool); }

}  // namespace kcheck
