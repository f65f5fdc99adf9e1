#include "devices/farm/roster.h"

#include <fmt/core.h>

#include <algorithm>
#include <future>

#include "core/text.h"

namespace kcheck {
namespace {

constexpr int kMostLossesInARow = 3;
constexpr size_t kMostFarmNotes = 300;

}  // namespace

Roster::Lease::~Lease() {
  if (ended_) return;
  const std::lock_guard lock(roster_.mutex_);
  if (worker && entry_.set_aside_because_.empty()) entry_.idle_workers_.push_back(std::move(worker));
  --entry_.busy_;
  if (alone_) entry_.claimed_ = false;
  roster_.changed_.notify_all();
}

bool Roster::Lease::IsDisturbed() const {
  const std::lock_guard lock(roster_.mutex_);
  return entry_.examination_ != nullptr;
}

Examination Roster::Lease::Examine() {
  worker.reset();
  std::unique_lock lock(roster_.mutex_);
  ended_ = true;
  ++entry_.troubled_jobs_;
  --entry_.busy_;
  if (alone_) entry_.claimed_ = false;
  roster_.changed_.notify_all();
  if (const auto under_way = entry_.examination_) {
    roster_.changed_.wait(lock, [&] { return under_way->has_value(); });
    return **under_way;
  }

  const auto result = entry_.examination_ = std::make_shared<std::optional<Examination>>();
  roster_.changed_.wait(lock, [&] { return entry_.busy_ == 0; });
  std::vector<std::unique_ptr<WorkerLink>> stale = std::exchange(entry_.idle_workers_, {});
  lock.unlock();
  stale.clear();
  Examination examination{.usable = false, .story = "its check was cut short"};
  std::exception_ptr thrown;
  try {
    examination = entry_.board.Examine();
  } catch (...) {
    // Others are waiting for the answer.
    thrown = std::current_exception();
  }
  lock.lock();
  examination.jobs = std::exchange(entry_.troubled_jobs_, 0);
  roster_.Accept(entry_, examination);
  *result = examination;
  entry_.examination_.reset();
  roster_.changed_.notify_all();
  if (thrown) std::rethrow_exception(thrown);
  return examination;
}

void Roster::Accept(Entry& entry, const Examination& examination) {
  if (!examination.usable) entry.set_aside_because_ = examination.story;
  if (auto worker = entry.board.TakeWorker()) entry.idle_workers_.push_back(std::move(worker));
  const std::string& name = entry.board.settings().name;
  if (examination.was_sick)
    Note(fmt::format("board {}: {}{}", name, examination.story, examination.usable ? "" : "; set aside"));
  if (!examination.kernel_log.empty())
    Note(fmt::format("board {}: kernel log: {}", name, Join(examination.kernel_log, " | ")));
}

Roster::Entries Roster::Enlist(const Entries& entries, bool may_reset) {
  std::vector<std::pair<Entry*, std::future<Examination>>> started;
  for (Entry* entry : entries) {
    if (!std::exchange(entry->enlisted_, true))
      started.emplace_back(entry, std::async(std::launch::async, &Board::Enlist, &entry->board, may_reset));
  }
  for (auto& [entry, examination] : started) {
    const Examination found = examination.get();
    const std::lock_guard lock(mutex_);
    Accept(*entry, found);
  }
  Entries usable = entries;
  std::erase_if(usable, [&](const Entry* entry) { return !WhySetAside(*entry).empty(); });
  return usable;
}

std::unique_ptr<Roster::Lease> Roster::Lend(Entry& entry, const SlotRequest& request) {
  auto& idle = entry.idle_workers_;
  auto chosen =
      std::find_if(idle.begin(), idle.end(), [&](const auto& worker) { return request.suits(*worker); });
  if (chosen == idle.end()) chosen = idle.begin();
  std::unique_ptr<WorkerLink> worker;
  if (chosen != idle.end()) {
    worker = std::move(*chosen);
    idle.erase(chosen);
  }
  ++entry.busy_;
  auto lease = std::make_unique<Lease>(*this, entry, std::move(worker));
  lease->alone_ = request.alone;
  return lease;
}

std::unique_ptr<Roster::Lease> Roster::Take(const SlotRequest& request) {
  std::unique_lock lock(mutex_);
  while (true) {
    Entries left = request.among;
    std::erase_if(left, [](const Entry* entry) { return !entry->set_aside_because_.empty(); });
    if (left.empty()) return nullptr;
    const auto is_unwanted = [&](Entry* entry) { return std::ranges::count(request.rather_not, entry) > 0; };
    if (!std::ranges::all_of(left, is_unwanted)) std::erase_if(left, is_unwanted);
    std::erase_if(left, [&](const Entry* entry) {
      return entry->claimed_ || entry->examination_ ||
             (!request.alone && entry->busy_ >= entry->board.settings().slots);
    });
    if (left.empty()) {
      changed_.wait(lock);
      continue;
    }
    Entry& entry = **std::ranges::min_element(left, {}, [&](const Entry* each) {
      const auto suits = [&](const auto& worker) { return request.suits(*worker); };
      return std::pair(!std::ranges::any_of(each->idle_workers_, suits), each->busy_);
    });
    if (!request.alone) return Lend(entry, request);
    entry.claimed_ = true;
    changed_.wait(lock, [&] { return entry.busy_ == 0 && !entry.examination_; });
    if (entry.set_aside_because_.empty()) return Lend(entry, request);
    entry.claimed_ = false;
  }
}

void Roster::Finished(Entry& finisher, const Entries& losers) {
  const std::lock_guard lock(mutex_);
  finisher.losses_in_a_row_ = 0;
  for (Entry* loser : losers) {
    if (loser == &finisher || ++loser->losses_in_a_row_ < kMostLossesInARow ||
        !loser->set_aside_because_.empty())
      continue;
    loser->set_aside_because_ =
        fmt::format("it lost {} jobs in a row that other boards ran", kMostLossesInARow);
    Note(fmt::format("board {}: {}; set aside", loser->board.settings().name, loser->set_aside_because_));
    changed_.notify_all();
  }
}

std::string Roster::WhySetAside(const Entry& entry) {
  const std::lock_guard lock(mutex_);
  return entry.set_aside_because_;
}

void Roster::Note(const std::string& text) {
  const std::lock_guard lock(notes_mutex_);
  if (std::ranges::count(notes_, text) > 0) return;
  if (notes_.size() < kMostFarmNotes) {
    notes_.push_back(text);
  } else {
    ++notes_left_out_;
  }
}

std::vector<std::string> Roster::Notes() {
  const std::lock_guard lock(notes_mutex_);
  std::vector<std::string> notes = notes_;
  if (notes_left_out_ > 0) notes.push_back(Counted(notes_left_out_, "more note") + " on boards left out");
  return notes;
}

}  // namespace kcheck
