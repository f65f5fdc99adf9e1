// Like boards as one device. It tells a board's faults from a kernel's, and moves work off a board that
// fails.
#pragma once

#include "devices/farm/roster.h"

namespace kcheck {

class BoardPool : public Device {
 public:
  // Work for one slot. An outcome that is not clean has the board checked before it is believed.
  struct Task {
    std::string test;
    std::function<std::string()> identity;  // The same for the same work.
    std::function<bool(const WorkerLink&)> suits = [](const WorkerLink&) { return false; };
    std::function<Outcome(Roster::Lease&)> run;
    bool alone = false;  // With the board's other slots empty.
  };

  BoardPool(Roster& roster, std::string name, Roster::Entries boards);

  const Profile& profile() const override { return boards_.front()->board.profile(); }
  std::unique_ptr<Session> Open() override;

  Outcome Run(const Task& task);

  const std::string& name() const { return name_; }
  const Roster::Entries& boards() const { return boards_; }
  int slots() const { return slots_; }
  // What a worker can have on the smallest board, in bytes.
  int64_t memory() const { return memory_; }

 private:
  class Dispatch;

  // What one test has done to the boards.
  struct Harm {
    std::map<std::string, Outcome> condemned;  // By identity.
    Roster::Entries came_back;                 // Boards that it took down, and that were then healthy again.
    int downs = 0;
  };

  Roster& roster_;
  std::string name_;
  Roster::Entries boards_;
  int slots_ = 0;
  int64_t memory_ = INT64_MAX;
  std::mutex mutex_;
  std::map<std::string, Harm> harm_;
  // By identity. A failure is confirmed on another board, since one that passes its health check can be bad.
  std::map<std::string, Roster::Entry*> failed_on_;
};

}  // namespace kcheck
