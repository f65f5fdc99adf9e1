// One board: putting the worker on it, checking its health, and bringing it back.
#pragma once

#include <memory>

#include "devices/farm/kernel_log.h"
#include "devices/farm/labgrid.h"
#include "devices/worker_link.h"

namespace kcheck {

// Whether results from one board are valid for the other.
bool AreAlike(const Profile& a, const Profile& b);

// What became of a board that was under suspicion.
struct Examination {
  bool was_sick = false;
  // It stopped, restarted or lost its GPU. A kernel can do that, while a link or a disk fails by itself.
  bool went_down = false;
  bool unreachable = false;  // Its link was down. Its earlier results are still valid.
  bool usable = true;
  std::string story;  // "cannot be reached (...); reset; healthy again"
  std::vector<std::string> kernel_log;
  int jobs = 1;  // How many jobs were failing on it at the time.
};

// Const functions may be called from many threads; the others need the board to themselves.
class Board {
 public:
  explicit Board(BoardSettings settings) : settings_(std::move(settings)), kernel_log_(settings_) {}

  // Reserves it and gets it ready. With `may_reset`, a board that does not work is reset first.
  Examination Enlist(bool may_reset);
  // After a hang, a lost link or a failed health check.
  Examination Examine();
  void ReleasePlace();

  // Throws ToolError.
  std::unique_ptr<WorkerLink> StartWorker(bool checks_disks = false) const;
  // Checks the disks and runs a small kernel, in a new worker. Null where that fails.
  std::unique_ptr<WorkerLink> StartHealthyWorker() const;
  WorkerReply Run(WorkerLink& worker, const Job& job, const RunOptions& options) const;

  // Copies those of kcheck's companions that it lacks into one folder. Gives the first one's path there.
  // Throws ToolError.
  std::string Install(const std::vector<std::string>& names) const;
  // The quoted words that run such a program.
  std::string Invocation(const std::string& path) const;

  // The last check's worker, which saves starting another.
  std::unique_ptr<WorkerLink> TakeWorker() { return std::move(checked_worker_); }

  const BoardSettings& settings() const { return settings_; }
  const Profile& profile() const { return profile_.value(); }
  // The bytes that one worker can have.
  int64_t memory() const { return memory_; }
  bool is_32_bit() const { return is_32_bit_; }
  const std::string& arch() const { return arch_; }

 private:
  struct Sickness;

  // These throw Sickness.
  void Describe();
  const std::vector<Profile>& DevicesOf(WorkerLink& worker) const;
  void ChooseDevice(const std::vector<Profile>& devices);
  void RunHealthKernel(WorkerLink& worker) const;

  std::unique_ptr<WorkerLink> Connect(bool checks_disks) const;
  std::optional<Sickness> Check();
  // Checks again and again while it cannot be reached, or, after a reset, while its driver is not up.
  std::optional<Sickness> CheckUntil(Deadline deadline, bool booting);
  bool can_reset() const { return !settings_.reset.empty() || place_; }
  void Reset(Examination& examination);

  BoardSettings settings_;
  std::optional<LabgridHold> place_;
  KernelLog kernel_log_;
  std::string arch_, boot_, folder_, worker_path_;
  int64_t memory_ = 0;
  bool is_32_bit_ = false;
  std::optional<Profile> profile_;
  int device_index_ = 0;
  std::unique_ptr<WorkerLink> checked_worker_;
};

}  // namespace kcheck
