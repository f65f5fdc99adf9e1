// Who is using which board. Pools may overlap, so all of a farm's slots are lent from here.
#pragma once

#include <condition_variable>
#include <functional>
#include <mutex>

#include "devices/farm/board.h"

namespace kcheck {

class Roster {
 public:
  // A board, and what the roster keeps of it.
  class Entry {
   public:
    explicit Entry(BoardSettings settings) : board(std::move(settings)) {}
    Board board;

   private:
    friend class Roster;
    bool enlisted_ = false;
    std::string set_aside_because_;
    int busy_ = 0;
    bool claimed_ = false;  // By a job that runs alone, or waits to.
    // While it is under suspicion: filled in once its slots are empty.
    std::shared_ptr<std::optional<Examination>> examination_;
    int troubled_jobs_ = 0;
    int losses_in_a_row_ = 0;
    std::vector<std::unique_ptr<WorkerLink>> idle_workers_;
  };
  using Entries = std::vector<Entry*>;

  // One slot of one board.
  class Lease {
   public:
    Lease(Roster& roster, Entry& entry, std::unique_ptr<WorkerLink> idle)
        : worker(std::move(idle)), roster_(roster), entry_(entry) {}
    ~Lease();
    Lease(const Lease&) = delete;
    Lease& operator=(const Lease&) = delete;

    Entry& entry() const { return entry_; }
    const Board& board() const { return entry_.board; }
    // Whether a job in another slot has called for an examination.
    bool IsDisturbed() const;
    // Ends the lease, waits for the board's other jobs, and has it examined once for all of them.
    Examination Examine();

    // An idle one, or null. What is left here goes to a later lease.
    std::unique_ptr<WorkerLink> worker;

   private:
    friend class Roster;
    Roster& roster_;
    Entry& entry_;
    bool alone_ = false;
    bool ended_ = false;
  };

  struct SlotRequest {
    Entries among;
    Entries rather_not;  // Used only where no other is left.
    // With the board's other slots empty. Such a request goes before the stream of other jobs.
    bool alone = false;
    std::function<bool(const WorkerLink&)> suits;
  };

  // Gets those ready, side by side, that were not tried yet. Returns the usable ones.
  Entries Enlist(const Entries& entries, bool may_reset);
  // Waits for a slot. Null where all those boards are set aside.
  std::unique_ptr<Lease> Take(const SlotRequest& request);

  // A job ended on `finisher` after `losers` had lost it. A board that keeps losing jobs is set aside.
  void Finished(Entry& finisher, const Entries& losers);

  std::string WhySetAside(const Entry& entry);

  // For the notes of the run.
  void Note(const std::string& text);
  std::vector<std::string> Notes();

 private:
  std::unique_ptr<Lease> Lend(Entry& entry, const SlotRequest& request);
  void Accept(Entry& entry, const Examination& examination);

  std::mutex mutex_;
  std::condition_variable changed_;
  std::mutex notes_mutex_;
  std::vector<std::string> notes_;
  int64_t notes_left_out_ = 0;
};

}  // namespace kcheck
