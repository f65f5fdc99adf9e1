// Runs each command when those before it have ended.
#include <algorithm>
#include <condition_variable>
#include <list>

#include "devices/emulator/api/platform.h"
#include "devices/emulator/api/queue.h"

namespace kcheck::emulator::api {
namespace {

using Lock = std::unique_lock<std::mutex>;

// Its mutex also guards each event's lists and each queue's barrier.
struct Agenda {
  std::mutex mutex;
  std::condition_variable changed;
  std::list<std::shared_ptr<Event>> unfinished;
  bool busy = false;
};

bool AllEnded(const std::vector<std::shared_ptr<Event>>& events) {
  return std::ranges::all_of(events, [](const auto& event) { return event->ended(); });
}

bool AnyFailed(const std::vector<std::shared_ptr<Event>>& events) {
  return std::ranges::any_of(events, [](const auto& event) { return event->status < 0; });
}

// Listeners are called without the lock, since they may call OpenCL.
void Advance(Event& event, cl_int status, Lock& lock) {
  event.status = status;
  std::vector<Event::Listener> due;
  std::erase_if(event.listeners, [&](const Event::Listener& listener) {
    if (status <= listener.status) due.push_back(listener);
    return status <= listener.status;
  });
  Lasting<Agenda>().changed.notify_all();
  lock.unlock();
  for (const Event::Listener& listener : due)
    listener.callback(event.handle(), status < 0 ? status : listener.status, listener.user);
  lock.lock();
}

void RunWhatIsReady(Lock& lock) {
  Agenda& agenda = Lasting<Agenda>();
  while (!agenda.busy) {
    const auto next = std::ranges::find_if(agenda.unfinished, [](const auto& event) {
      return AllEnded(event->follows) && AllEnded(event->needs);
    });
    if (next == agenda.unfinished.end()) return;
    std::shared_ptr<Event> event = *next;
    agenda.busy = true;
    cl_int status = AnyFailed(event->needs) ? CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST : CL_COMPLETE;
    if (status == CL_COMPLETE) Advance(*event, CL_RUNNING, lock);

    // What a command held is dropped without the lock too: a destructor may call the program back.
    lock.unlock();
    event->times[2] = Now();
    if (status == CL_COMPLETE && event->work) status = Call(event->work);
    event->times[3] = Now();
    event->work = nullptr;
    event->needs.clear();
    event->follows.clear();
    lock.lock();

    agenda.unfinished.erase(next);
    agenda.busy = false;
    Advance(*event, status, lock);
    lock.unlock();
    event.reset();
    lock.lock();
  }
}

template <typename Condition>
void WaitUntil(const Condition& condition) {
  Lock lock(Lasting<Agenda>().mutex);
  // A listener may wait for a command that only its own caller would have run next.
  for (RunWhatIsReady(lock); !condition(); RunWhatIsReady(lock)) Lasting<Agenda>().changed.wait(lock);
}

std::vector<std::shared_ptr<Event>> UnfinishedOf(const Queue& queue) {
  std::vector<std::shared_ptr<Event>> events;
  for (const auto& event : Lasting<Agenda>().unfinished) {
    if (event->queue.get() == &queue) events.push_back(event);
  }
  return events;
}

}  // namespace

Command::Command(cl_command_queue queue, cl_command_type type, cl_uint count, const cl_event* needs,
                 cl_event* event)
    : event_(Event::New()), wanted_(event) {
  event_->queue = Queue::From(queue);
  event_->context = event_->queue->context;
  event_->type = type;
  Require((count == 0) == (needs == nullptr), CL_INVALID_EVENT_WAIT_LIST);
  for (cl_uint i = 0; i < count; ++i) {
    event_->needs.push_back(Event::From(needs[i], CL_INVALID_EVENT_WAIT_LIST));
    Require(event_->needs.back()->context == event_->context, CL_INVALID_CONTEXT);
  }
}

void Command::Submit(std::function<void()> work, cl_bool blocking) {
  event_->work = std::move(work);
  event_->times[0] = event_->times[1] = Now();
  if (wanted_ != nullptr) *wanted_ = event_->Retain();
  {
    Queue& queue = *event_->queue;
    const bool in_order = (queue.flags & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) == 0;
    const bool is_barrier = event_->type == CL_COMMAND_BARRIER;
    Lock lock(Lasting<Agenda>().mutex);
    if (!in_order && event_->needs.empty() && (is_barrier || event_->type == CL_COMMAND_MARKER))
      event_->follows = UnfinishedOf(queue);
    if (std::shared_ptr<Event> barrier = queue.barrier.lock()) event_->follows.push_back(std::move(barrier));
    if (in_order || is_barrier) queue.barrier = event_;
    Lasting<Agenda>().unfinished.push_back(event_);
    RunWhatIsReady(lock);
  }
  if (blocking != CL_FALSE) WaitFor({event_});
}

void Finish(const Queue& queue) {
  Lock lock(Lasting<Agenda>().mutex);
  const std::vector<std::shared_ptr<Event>> events = UnfinishedOf(queue);
  lock.unlock();
  WaitUntil([&] { return AllEnded(events); });
}

void WaitFor(const std::vector<std::shared_ptr<Event>>& events) {
  WaitUntil([&] { return AllEnded(events); });
  Require(!AnyFailed(events), CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
}

void EndUserEvent(const std::shared_ptr<Event>& event, cl_int status) {
  Lock lock(Lasting<Agenda>().mutex);
  Require(!event->ended(), CL_INVALID_OPERATION);
  Advance(*event, status, lock);
  RunWhatIsReady(lock);
}

void Listen(Event& event, const Event::Listener& listener) {
  Lock lock(Lasting<Agenda>().mutex);
  event.listeners.push_back(listener);
  Advance(event, event.status, lock);
}

}  // namespace kcheck::emulator::api
