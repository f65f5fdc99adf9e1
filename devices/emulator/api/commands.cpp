// Runs each command when those before it have run, and lets the program learn of it only by waiting.
#include <algorithm>
#include <condition_variable>
#include <deque>

#include "devices/emulator/api/callbacks.h"
#include "devices/emulator/api/platform.h"
#include "devices/emulator/api/queue.h"
#include "devices/emulator/api/recording.h"
#include "devices/emulator/host/report.h"

namespace kcheck::emulator::api {
namespace {

using Lock = std::unique_lock<std::mutex>;
using EventPointer = std::shared_ptr<Event>;

// A program that has enqueued nothing for so long, or polled so often, is waiting for work that it has not
// submitted.
constexpr std::chrono::seconds kLongestStall(2);
constexpr int kMostIdlePolls = 1000;

// Its mutex also guards each event's and each queue's lists.
struct Agenda {
  std::mutex mutex;
  std::condition_variable changed;
  std::deque<EventPointer> ready;
  std::vector<EventPointer> unsubmitted;  // They have run, and have listeners.
  bool busy = false;
  bool is_watched = false;
};

void TellListeners(const EventPointer& event);

void TellSubmitted() {
  for (const EventPointer& event : std::exchange(Lasting<Agenda>().unsubmitted, {})) TellListeners(event);
}

void WatchForStall() {
  auto& agenda = Lasting<Agenda>();
  std::vector<EventPointer> stalled;  // Dropped after the lock.
  Lock lock(agenda.mutex);
  while (!agenda.unsubmitted.empty()) {
    const uint64_t commands = CommandCount();
    if (agenda.changed.wait_for(lock, kLongestStall, [&] { return agenda.unsubmitted.empty(); })) break;
    if (agenda.busy || commands != CommandCount()) continue;
    stalled.insert(stalled.end(), agenda.unsubmitted.begin(), agenda.unsubmitted.end());
    for (const EventPointer& event : agenda.unsubmitted)
      RequireSubmitted(event->order->clock, event->listeners[0].site, "waits for");
    TellSubmitted();
  }
  agenda.is_watched = false;
}

// Of an event that has run.
void TellListeners(const EventPointer& event) {
  auto& agenda = Lasting<Agenda>();
  if (event->listeners.empty()) return;
  if (event->order->site != nullptr && event->outcome == CL_COMPLETE && !IsSubmitted(event->order->clock)) {
    agenda.unsubmitted.push_back(event);
    if (!std::exchange(agenda.is_watched, true)) std::thread(WatchForStall).detach();
    return;
  }
  std::ranges::stable_sort(event->listeners, std::greater(), &Event::Listener::status);
  if (event->listeners.back().status == CL_COMPLETE) NoteAwaited(event->order->clock);
  for (const Event::Listener& listener : std::exchange(event->listeners, {})) {
    CallBackLater([=] {
      listener.callback(event->handle(), event->outcome < 0 ? event->outcome.load() : listener.status,
                        listener.user);
    });
  }
}

void End(const EventPointer& event, cl_int outcome) {
  auto& agenda = Lasting<Agenda>();
  event->outcome = outcome;
  if (event->queue) event->queue->unrun.erase(event->order->number);
  for (const auto& [dependent, needs] : std::exchange(event->dependents, {})) {
    dependent->lacks_need |= needs && outcome < 0;
    if (--dependent->waits_for == 0) agenda.ready.push_back(dependent);
  }
  for (const Event::Listener& spy : std::exchange(event->recorders_listeners, {}))
    spy.callback(nullptr, outcome, spy.user);
  TellListeners(event);
  agenda.changed.notify_all();
}

void RunWhatIsReady(Lock& lock) {
  auto& agenda = Lasting<Agenda>();
  while (!agenda.busy && !agenda.ready.empty()) {
    EventPointer event = std::move(agenda.ready.front());
    agenda.ready.pop_front();
    agenda.busy = true;
    // What a command held is dropped without the lock: a destructor may call the program back.
    lock.unlock();
    cl_int outcome = event->lacks_need ? CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST : CL_COMPLETE;
    event->times[2] = Now();
    if (outcome == CL_COMPLETE && event->work) outcome = Call(event->work);
    event->times[3] = Now();
    std::function<void()> held = std::exchange(event->work, nullptr);
    lock.lock();
    agenda.busy = false;
    End(event, outcome);
    lock.unlock();
    held = nullptr;
    event.reset();
    lock.lock();
  }
}

void Follow(const EventPointer& event, Event& earlier, bool needs) {
  event->lacks_need |= needs && earlier.outcome < 0;
  if (earlier.has_run()) return;
  ++event->waits_for;
  earlier.dependents.emplace_back(event, needs);
}

}  // namespace

Command::Command(cl_command_queue queue, cl_command_type type, cl_uint count, const cl_event* needs,
                 cl_event* event)
    : event_(Event::New()), queue_(queue), wanted_(event) {
  event_->queue = Queue::From(queue);
  event_->context = event_->queue->context;
  event_->type = type;
  event_->order->site = ApiCall::Site();
  Require((count == 0) == (needs == nullptr), CL_INVALID_EVENT_WAIT_LIST,
          "the wait list is {}, with a count of {}", needs == nullptr ? "null" : "not null", count);
  for (cl_uint i = 0; i < count; ++i) {
    needs_.push_back(Event::From(needs[i], CL_INVALID_EVENT_WAIT_LIST, "an event of the wait list"));
    Require(needs_.back()->context == event_->context, CL_INVALID_CONTEXT,
            "event {} of the wait list is of another context", i);
  }
}

void Command::Submit(std::function<void()> work, cl_bool blocking) {
  if (IsWithheld(*event_)) return;
  event_->work = std::move(work);
  event_->times[0] = event_->times[1] = Now();
  if (wanted_ != nullptr) *wanted_ = event_->Retain();
  Queue& queue = *event_->queue;
  const bool in_order = (queue.flags & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) == 0;
  const bool is_barrier = event_->type == CL_COMMAND_BARRIER;
  const QueueOrder::Rule rule{
      .follows_all = in_order || (needs_.empty() && (is_barrier || event_->type == CL_COMMAND_MARKER)),
      .bars_later = in_order || is_barrier};
  std::vector<const CommandOrder*> needed;
  needed.reserve(needs_.size());
  for (const EventPointer& need : needs_) needed.push_back(need->order.get());
  {
    Lock lock(Lasting<Agenda>().mutex);
    queue.order.Add(*event_->order, needed, rule);
    for (const EventPointer& need : needs_) Follow(event_, *need, true);
    const auto first = queue.unrun.lower_bound(rule.follows_all ? queue.last_after_all : queue.last_barrier);
    for (auto each = first;
         each != queue.unrun.end() && (rule.follows_all || each->first == queue.last_barrier); ++each)
      Follow(event_, *each->second, false);
    const uint64_t number = event_->order->number;
    if (rule.follows_all) queue.last_after_all = number;
    if (rule.bars_later) queue.last_barrier = number;
    queue.unrun[number] = event_;
    if (event_->waits_for == 0) Lasting<Agenda>().ready.push_back(event_);
    RunWhatIsReady(lock);
  }
  if (blocking != CL_FALSE) WaitFor({event_});
}

void Flush(Queue& queue) {
  if (ApiCall::IsRecorders()) return;
  queue.order.Flush();
  const Lock lock(Lasting<Agenda>().mutex);
  TellSubmitted();
  Lasting<Agenda>().changed.notify_all();
}

void WaitFor(const std::vector<EventPointer>& events) {
  const CallSite* site = ApiCall::Site();
  if (IsInCallback())
    ReportMisusedCall(fmt::format("a callback of an event blocks in {}", ApiCall::Function()));
  for (const EventPointer& event : events) {
    if (event->queue) Flush(*event->queue);
  }
  auto& agenda = Lasting<Agenda>();
  for (const EventPointer& event : events) {
    if (site != nullptr) RequireSubmitted(event->order->clock, site, "waits for");
    Lock lock(agenda.mutex);
    TellSubmitted();
    // A destructor's callback may wait for a command that only its own caller would have run next.
    for (RunWhatIsReady(lock); !event->has_run(); RunWhatIsReady(lock)) agenda.changed.wait(lock);
    lock.unlock();
    if (site != nullptr) NoteAwaited(event->order->clock);
  }
  if (!ApiCall::IsRecorders()) LetCallbacksRun();
  Require(std::ranges::none_of(events, [](const auto& event) { return event->outcome < 0; }),
          CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
}

cl_int Poll(Event& event) {
  const CommandOrder& order = *event.order;
  if (order.site == nullptr || !ApiCall::IsChecked() || event.outcome < 0 || order.awaited())
    return event.outcome;
  if (!IsSubmitted(order.clock)) {
    const CallSite* site = ApiCall::Site();
    const Lock lock(Lasting<Agenda>().mutex);
    // A program that enqueues between its polls is only looking for work that it can tidy up.
    if (std::exchange(event.polls.commands, CommandCount()) != CommandCount())
      event.polls = {CommandCount(), 0, std::chrono::steady_clock::now()};
    const bool is_long =
        event.polls.count > 2 && std::chrono::steady_clock::now() > event.polls.since + kLongestStall;
    if (!event.has_run() || (++event.polls.count < kMostIdlePolls && !is_long))
      return order.submitted() ? CL_SUBMITTED : CL_QUEUED;
    RequireSubmitted(order.clock, site, "polls");
    TellSubmitted();
  }
  if (!event.has_run()) return CL_SUBMITTED;
  NoteAwaited(order.clock);
  return event.outcome;
}

void EndUserEvent(const EventPointer& event, cl_int status) {
  Lock lock(Lasting<Agenda>().mutex);
  Require(!event->has_run(), CL_INVALID_OPERATION, "its status was set before");
  End(event, status);
  RunWhatIsReady(lock);
}

void Listen(const EventPointer& event, const Event::Listener& listener) {
  const Lock lock(Lasting<Agenda>().mutex);
  if (ApiCall::IsRecorders()) {
    event->has_run() ? listener.callback(nullptr, event->outcome, listener.user)
                     : event->recorders_listeners.push_back(listener);
    return;
  }
  event->listeners.push_back(listener);
  if (event->has_run() && event->listeners.size() == 1) TellListeners(event);
}

}  // namespace kcheck::emulator::api
