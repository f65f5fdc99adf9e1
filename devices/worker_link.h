// The host's end of one kcheck-worker, whether it is a local child or behind ssh or adb.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "core/process.h"
#include "devices/device.h"

namespace kcheck {

struct WorkerRequest {
  int device = 0;  // An index into WorkerLink::Devices().
  RunOptions options;
  bool exact_buffers = false;
  Blob binary;  // Built instead of the source.
  bool wants_binary = false;
  size_t most_held = 0;  // Until it holds so many programs, the worker keeps this one for good.
};

struct WorkerReply {
  Outcome outcome;
  std::string binary;
};

class WorkerLink {
 public:
  // Returns at once; the driver loads in the background.
  explicit WorkerLink(const Command& command) : child_(command) {}
  // For a board: `opening` is written to the command first, and makes it start the worker.
  WorkerLink(const Command& command, std::string_view opening, double silence_seconds);
  ~WorkerLink();

  // Throws ToolError where the worker does not get as far as listing them.
  const std::vector<Profile>& Devices();

  // After any outcome that is not clean, the link is spent; on mirrors, only after one that is not completed.
  WorkerReply Run(const Job& job, const WorkerRequest& request);

  // Whether it has the job's program built.
  bool Holds(const Job& job) const;
  bool used() const { return used_; }

 private:
  void Read(char* into, size_t size);
  void Write(std::string_view bytes);
  // Gives the worker's number for it, and what the worker lacks of it.
  std::pair<int64_t, std::string> Update(const std::shared_ptr<const Mirror>& mirror);
  std::vector<int64_t> ForgetDeadMirrors();
  void SendJob(const Job& job, const WorkerRequest& request, const std::string& held_as);

  Child child_;
  // A busy worker sends a heartbeat every second, so silence means that the link or the machine is gone.
  double silence_seconds_ = 60;
  bool logs_in_ = false;
  std::optional<std::vector<Profile>> devices_;
  std::map<Blob, int64_t> sent_;  // The blobs that the worker has, and its numbers for them.
  int64_t next_blob_ = 0;
  struct SentMirror {
    int64_t id = 0;
    uint64_t version = 0;
  };
  std::map<std::weak_ptr<const Mirror>, SentMirror, std::owner_less<>> mirrors_;
  std::optional<std::pair<std::string, std::string>> kept_;  // The source and options of the program it kept.
  std::set<std::string> held_;  // The names of the programs that it keeps for good.
  bool used_ = false;
};

}  // namespace kcheck
