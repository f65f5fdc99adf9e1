#include "devices/farm/pool.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/text.h"
#include "devices/farm/board_session.h"

namespace kcheck {
namespace {

// By boards that then prove healthy.
constexpr int kMostDropsOfJob = 3;
// Its other variants and its probes stop here, or one test could spend the night on reboots.
constexpr int kMostDownsOfTest = 12;

Outcome LostBecause(std::string why) { return {.end = Outcome::End::kLost, .log = std::move(why)}; }

bool TellsOfFullDisk(const Outcome& outcome) {
  return Contains(outcome.build_log + outcome.log, "No space left on device");
}

// Whether the worker ever answered this job. If not, the board may have died before it.
bool WasTakenUp(const Outcome& outcome) { return !outcome.call.empty() || !outcome.kernels.empty(); }

std::string KernelLogOf(const Examination& examination) {
  std::string text;
  for (const std::string& line : examination.kernel_log) text += "\nkernel log: " + line;
  return text;
}

}  // namespace

// One task's way through the pool.
class BoardPool::Dispatch {
 public:
  Dispatch(BoardPool& pool, const Task& task) : pool_(pool), roster_(pool.roster_), task_(task) {
    const std::lock_guard lock(pool_.mutex_);
    if (pool_.failed_on_.empty()) return;
    const auto found = pool_.failed_on_.find(task_.identity());
    if (found != pool_.failed_on_.end()) failed_on_ = found->second;
  }

  Outcome Run() {
    Outcome outcome = RunOnSomeBoard();
    return outcome.end == Outcome::End::kLost && seen_ ? std::move(*seen_) : std::move(outcome);
  }

 private:
  Outcome RunOnSomeBoard() {
    while (drops_ < kMostDropsOfJob && losers_.size() < pool_.boards_.size() + kMostDropsOfJob) {
      Roster::SlotRequest request{pool_.boards_, losers_, task_.alone || !losers_.empty(), task_.suits};
      if (failed_on_ != nullptr) request.rather_not.push_back(failed_on_);
      if (std::optional<Outcome> settled = HeedHarm(request)) return std::move(*settled);
      const std::unique_ptr<Roster::Lease> lease = roster_.Take(request);
      if (!lease) return NoBoardLeft(request.among);
      // A wait for a slot is long enough for another variant to be condemned.
      if (std::optional<Outcome> settled = HeedHarm(request)) return std::move(*settled);
      if (std::ranges::count(request.among, &lease->entry()) == 0) continue;
      if (std::optional<Outcome> outcome = Try(*lease)) return std::move(*outcome);
      losers_.push_back(&lease->entry());
    }
    return LostBecause(fmt::format("{}\ntried {} times", last_loss_, losers_.size()));
  }

  // Once a variant has been condemned, its test keeps to the boards that are known to come back.
  std::optional<Outcome> HeedHarm(Roster::SlotRequest& request) {
    const std::lock_guard lock(pool_.mutex_);
    const auto found = pool_.harm_.find(task_.test);
    if (found == pool_.harm_.end() || found->second.condemned.empty()) return std::nullopt;
    const Harm& harm = found->second;
    if (const auto known = harm.condemned.find(task_.identity()); known != harm.condemned.end())
      return known->second;
    if (harm.came_back.empty())
      return LostBecause(
          "not run: another variant of this test took boards down, and none of them came back");
    if (harm.downs >= kMostDownsOfTest && downed_.empty())
      return LostBecause(fmt::format("not run: this test has taken boards down {} times", harm.downs));
    request.among = harm.came_back;
    return std::nullopt;
  }

  Outcome NoBoardLeft(const Roster::Entries& among) {
    std::string why = fmt::format("no board of {} is left", pool_.name_);
    for (const Roster::Entry* entry : among)
      why += fmt::format("\n{}: {}", entry->board.settings().name, roster_.WhySetAside(*entry));
    return LostBecause(why + kernel_log_);
  }

  // Nothing where the job has to run again.
  std::optional<Outcome> Try(Roster::Lease& lease) {
    // A second try is an experiment: alone, on a board that was healthy a moment before.
    const bool is_retry = !losers_.empty();
    if (is_retry) {
      lease.worker.reset();
      lease.worker = lease.board().StartHealthyWorker();
    }
    const bool starts = !is_retry || lease.worker;
    Outcome outcome = starts ? task_.run(lease) : LostBecause("the board failed its health check");
    if (outcome.clean()) return Believed(std::move(outcome), lease);

    const bool hung = outcome.end == Outcome::End::kTimedOut;
    const bool lost = outcome.end == Outcome::End::kLost || TellsOfFullDisk(outcome);
    lease.worker.reset();
    if (!hung && !lost) {
      lease.worker = lease.board().StartHealthyWorker();
      if (lease.worker && !lease.IsDisturbed()) return Believed(std::move(outcome), lease);
    }
    const Examination examination = lease.Examine();
    kernel_log_ += KernelLogOf(examination);
    // A board that is dying may crash or hang a right kernel, but it does not send a whole answer.
    const bool answered = outcome.end == Outcome::End::kCompleted ||
                          (outcome.end == Outcome::End::kRefused && outcome.phase == Phase::kBuild);
    if (answered && !lost && examination.unreachable) seen_ = outcome;
    // One job's hang can spoil the others on its GPU, so each of those runs again alone.
    const bool in_company = examination.jobs > 1;
    if (hung && !lost && !examination.was_sick && !in_company) {
      outcome.log += KernelLogOf(examination);
      return Believed(std::move(outcome), lease);
    }
    if (examination.went_down && starts && (is_retry || WasTakenUp(outcome))) {
      downed_.push_back(&lease.entry());
      if (examination.usable) came_back_.push_back(&lease.entry());
      if (downed_.size() == 2) return Condemned(std::move(outcome));
    }
    if (!examination.was_sick) ++drops_;
    last_loss_ = examination.was_sick       ? "the board failed\n" + examination.story
                 : TellsOfFullDisk(outcome) ? "a disk of the board is full"
                 : lost                     ? std::string(Trim(outcome.log))
                 : in_company               ? "a job in another slot was in trouble too"
                                            : "the board failed a health check";
    roster_.Note(fmt::format("board {} lost a job of {}: {}", lease.board().settings().name, task_.test,
                             Printable(SplitLines(last_loss_ + "\n")[0])));
    return std::nullopt;
  }

  Outcome Believed(Outcome outcome, Roster::Lease& lease) {
    roster_.Finished(lease.entry(), losers_);
    if (!outcome.clean()) {
      const std::lock_guard lock(pool_.mutex_);
      pool_.failed_on_.try_emplace(task_.identity(), &lease.entry());
    } else if (failed_on_ != nullptr && failed_on_ != &lease.entry()) {
      roster_.Note(fmt::format("board {} failed a job of {} that a like board passed",
                               failed_on_->board.settings().name, task_.test));
    }
    return outcome;
  }

  Outcome Condemned(Outcome outcome) {
    // A broken link's own words name the host, and this log goes into a dump.
    if (outcome.end == Outcome::End::kLost) outcome.log.clear();
    outcome.log += kernel_log_;
    outcome.end = Outcome::End::kTookBoardsDown;
    outcome.faults.clear();
    const std::lock_guard lock(pool_.mutex_);
    Harm& harm = pool_.harm_[task_.test];
    harm.downs += 2;
    for (Roster::Entry* entry : came_back_) {
      if (std::ranges::count(harm.came_back, entry) == 0) harm.came_back.push_back(entry);
    }
    return harm.condemned[task_.identity()] = std::move(outcome);
  }

  BoardPool& pool_;
  Roster& roster_;
  const Task& task_;
  Roster::Entries losers_, downed_, came_back_;
  Roster::Entry* failed_on_ = nullptr;
  std::optional<Outcome> seen_;  // A failure that came just before the link was lost.
  int drops_ = 0;
  std::string last_loss_, kernel_log_;
};

BoardPool::BoardPool(Roster& roster, std::string name, Roster::Entries boards)
    : roster_(roster), name_(std::move(name)), boards_(std::move(boards)) {
  for (const Roster::Entry* entry : boards_) {
    slots_ += entry->board.settings().slots;
    memory_ = std::min(memory_, entry->board.memory());
  }
}

std::unique_ptr<Session> BoardPool::Open() { return OpenBoardSession(*this); }

Outcome BoardPool::Run(const Task& task) { return Dispatch(*this, task).Run(); }

}  // namespace kcheck
