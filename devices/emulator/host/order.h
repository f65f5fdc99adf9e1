// What orders commands: queues, events and the host's waits. Each command has a vector clock. Commands run
// as soon as they can, but nothing counts as done until the host has waited for it.
#pragma once

#include <atomic>
#include <functional>
#include <map>
#include <memory>
#include <span>
#include <thread>

#include "devices/emulator/host/call_site.h"

namespace kcheck::emulator {

// Commands that follow one another: a queue, or a chain of events within an out-of-order queue.
struct Timeline {
  std::shared_ptr<Timeline> queue;  // Of a chain.
  uint64_t last = 0;
  std::atomic<uint64_t> submitted = 0, awaited = 0;  // All up to these numbers are.
  std::multimap<uint64_t, std::function<void()>> at_wait;
};

// A command's place in the order. Numbers rise through the process.
struct Position {
  std::shared_ptr<Timeline> line;  // Null for a user event.
  uint64_t number = 0;
  const CallSite* site = nullptr;  // Null where it is not checked.
  std::thread::id thread;

  Timeline& queue() const { return line->queue ? *line->queue : *line; }
  bool submitted() const { return queue().submitted >= number; }
  bool awaited() const { return line->awaited >= number || queue().awaited >= number; }
};

// The last command of each timeline that comes before some point.
using VectorClock = std::map<const Timeline*, Position>;

struct CommandOrder : Position {
  VectorClock clock;  // It includes itself.
  std::string kernel;
  int64_t launch = 0;

  bool Follows(const Position& earlier) const;
  // "clEnqueueNDRangeKernel of kernel add"
  std::string Name() const;
  // Once, when the host has waited for it. `action` runs under the HostLock.
  void AtWait(std::function<void()> action) const;
};

class QueueOrder {
 public:
  QueueOrder();
  QueueOrder(const QueueOrder&) = delete;
  QueueOrder& operator=(const QueueOrder&) = delete;
  ~QueueOrder();

  struct Rule {
    bool follows_all;  // Of the queue's earlier commands.
    bool bars_later;
  };
  // Gives `command` its position and its clock.
  void Add(CommandOrder& command, std::span<const CommandOrder* const> needs, Rule rule);
  void Flush();

 private:
  std::shared_ptr<Timeline> line_ = std::make_shared<Timeline>();
  VectorClock all_;
  VectorClock barrier_;
};

bool IsSubmitted(const VectorClock& clock);
// Submits what the program has not, as a `missing-flush`. `waits` says how `waiter` depends on it.
void RequireSubmitted(const VectorClock& clock, const CallSite* waiter, std::string_view waits);
// The host has learnt that all these commands have ended.
void NoteAwaited(const VectorClock& clock);
// It rises with each wait.
uint64_t WaitCount();
uint64_t CommandCount();

// Whether commands may well run side by side, so that a launch must note the bytes that it touches.
bool ExpectsConcurrency();

}  // namespace kcheck::emulator
