// Queues, events and commands. There is no thread behind a queue: a command runs in whichever call makes it
// ready, and one command runs at a time. The program learns of that only once it has submitted it and waits.
#pragma once

#include <array>
#include <atomic>
#include <chrono>

#include "devices/emulator/api/context.h"
#include "devices/emulator/host/order.h"

namespace kcheck::emulator::api {

struct Event;

struct Queue : Object<Queue, _cl_command_queue, CL_INVALID_COMMAND_QUEUE> {
  std::shared_ptr<Context> context;
  Properties<cl_queue_properties> properties;
  cl_command_queue_properties flags = 0;
  QueueOrder order;
  std::map<uint64_t, std::shared_ptr<Event>> unrun;  // By their numbers, like these two.
  uint64_t last_after_all = 0;                       // The last command that follows all earlier ones.
  uint64_t last_barrier = 0;                         // The last that all later ones follow.
};

struct Event : Object<Event, _cl_event, CL_INVALID_EVENT> {
  using Callback = void(CL_CALLBACK*)(cl_event, cl_int, void*);
  struct Listener {
    cl_int status;
    Callback callback;
    void* user;
    const CallSite* site;
  };
  // Those in a row, with no command between them, while it was not submitted.
  struct Polls {
    uint64_t commands = 0;
    int count = 0;
    std::chrono::steady_clock::time_point since;
  };

  // A driver drops it as soon as its command has ended.
  bool IsKeptByOthers() const override { return false; }

  std::shared_ptr<Context> context;
  std::shared_ptr<Queue> queue;  // Null for a user event.
  cl_command_type type = CL_COMMAND_USER;
  std::shared_ptr<CommandOrder> order = std::make_shared<CommandOrder>();
  std::atomic<cl_int> outcome = CL_SUBMITTED;  // Until it has run.
  std::array<cl_ulong, 4> times{};             // Queued, submitted, started and ended.

  size_t waits_for = 0;                                             // So many events have yet to run.
  bool lacks_need = false;                                          // One of its wait list has failed.
  std::vector<std::pair<std::shared_ptr<Event>, bool>> dependents;  // And whether it is on their wait lists.
  std::function<void()> work;
  std::vector<Listener> listeners;
  std::vector<Listener> recorders_listeners;  // Called as soon as it has run, and with no event.
  Polls polls;

  // Of a launch under kcheck, for the dump of its new findings.
  std::vector<uint64_t> new_findings;
  std::vector<std::vector<std::byte>> arguments_before;

  bool has_run() const { return outcome <= CL_COMPLETE; }
};

// The arguments that every clEnqueue* call has, checked.
class Command {
 public:
  Command(cl_command_queue queue, cl_command_type type, cl_uint count, const cl_event* needs,
          cl_event* event);

  const Context& context() const { return *event_->context; }
  Event& event() const { return *event_; }
  cl_command_queue queue() const { return queue_; }
  bool has_events() const { return !needs_.empty() || wanted_ != nullptr; }
  const std::shared_ptr<CommandOrder>& order() const { return event_->order; }
  // Refuses an object of another context.
  template <typename Kind, typename Handle>
  std::shared_ptr<Kind> Own(Handle handle) const {
    std::shared_ptr<Kind> object = Kind::From(handle);
    Require(object->context == event_->context, CL_INVALID_CONTEXT,
            "an object is of another context than the queue");
    return object;
  }

  // `work` holds what it uses, and may be empty. A refusal from it becomes the event's status.
  void Submit(std::function<void()> work, cl_bool blocking = CL_FALSE);

 private:
  std::shared_ptr<Event> event_;
  std::vector<std::shared_ptr<Event>> needs_;
  cl_command_queue queue_;
  cl_event* wanted_;
};

void Flush(Queue& queue);
// Its status, as the program may learn it now.
cl_int Poll(Event& event);
// Refuses where one of them has failed.
void WaitFor(const std::vector<std::shared_ptr<Event>>& events);
void EndUserEvent(const std::shared_ptr<Event>& event, cl_int status);
void Listen(const std::shared_ptr<Event>& event, const Event::Listener& listener);

extern "C" void clOwnCallsKCHECK(cl_bool begin);

}  // namespace kcheck::emulator::api
