// Queues, events and the order of commands. There is no thread behind a queue: a command runs in whichever
// call makes it ready, and one command runs at a time.
#pragma once

#include <array>
#include <atomic>

#include "devices/emulator/api/context.h"

namespace kcheck::emulator::api {

struct Event;

struct Queue : Object<Queue, _cl_command_queue, CL_INVALID_COMMAND_QUEUE> {
  std::shared_ptr<Context> context;
  Properties<cl_queue_properties> properties;
  cl_command_queue_properties flags = 0;
  std::weak_ptr<Event> barrier;  // The last command that all later ones follow.
};

struct Event : Object<Event, _cl_event, CL_INVALID_EVENT> {
  using Callback = void(CL_CALLBACK*)(cl_event, cl_int, void*);
  struct Listener {
    cl_int status;
    Callback callback;
    void* user;
  };

  std::shared_ptr<Context> context;
  std::shared_ptr<Queue> queue;  // Null for a user event.
  cl_command_type type = CL_COMMAND_USER;
  std::atomic<cl_int> status = CL_SUBMITTED;
  std::array<cl_ulong, 4> times{};  // Queued, submitted, started and ended.

  std::vector<std::shared_ptr<Event>> needs;    // Its wait list: it fails if one of these does.
  std::vector<std::shared_ptr<Event>> follows;  // For order alone.
  std::function<void()> work;
  std::vector<Listener> listeners;

  // Of a launch under kcheck, for the dump of its new findings.
  std::vector<uint64_t> new_findings;
  std::vector<std::vector<std::byte>> arguments_before;

  bool ended() const { return status <= CL_COMPLETE; }
};

// The arguments that every clEnqueue* call has, checked.
class Command {
 public:
  Command(cl_command_queue queue, cl_command_type type, cl_uint count, const cl_event* needs,
          cl_event* event);

  const Context& context() const { return *event_->context; }
  Event& event() const { return *event_; }
  // Refuses an object of another context.
  template <typename Kind, typename Handle>
  std::shared_ptr<Kind> Own(Handle handle) const {
    std::shared_ptr<Kind> object = Kind::From(handle);
    Require(object->context == event_->context, CL_INVALID_CONTEXT);
    return object;
  }

  // `work` holds what it uses, and may be empty. A refusal from it becomes the event's status.
  void Submit(std::function<void()> work, cl_bool blocking = CL_FALSE);

 private:
  std::shared_ptr<Event> event_;
  cl_event* wanted_;
};

void Finish(const Queue& queue);
// Refuses where one of them has failed.
void WaitFor(const std::vector<std::shared_ptr<Event>>& events);
void EndUserEvent(const std::shared_ptr<Event>& event, cl_int status);
void Listen(Event& event, const Event::Listener& listener);

}  // namespace kcheck::emulator::api
