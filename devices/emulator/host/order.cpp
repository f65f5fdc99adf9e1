#include "devices/emulator/host/order.h"

#include <fmt/core.h>

#include <algorithm>

#include "devices/emulator/host/lasting.h"
#include "devices/emulator/host/report.h"

namespace kcheck::emulator {
namespace {

// Many runtimes keep a second queue for tuning, and would pay for it at every launch.
constexpr uint64_t kCommandsThatExpectConcurrency = 256;

struct Order {
  std::atomic<uint64_t> commands = 0, waits = 0;
  size_t queues = 0;
  uint64_t concurrent_until = 0;
  Position latest;
};

void Merge(VectorClock& clock, const VectorClock& other) {
  for (const auto& [line, position] : other) {
    if (position.awaited()) continue;
    Position& own = clock[line];
    if (own.number < position.number) own = position;
  }
}

// A chain goes on while each command needs the one before, so clocks stay short.
std::shared_ptr<Timeline> ChainFor(const std::shared_ptr<Timeline>& queue,
                                   std::span<const CommandOrder* const> needs) {
  for (const CommandOrder* need : needs) {
    if (need->line && need->line->queue == queue && need->line->last == need->number) return need->line;
  }
  auto chain = std::make_shared<Timeline>();
  chain->queue = queue;
  return chain;
}

}  // namespace

bool CommandOrder::Follows(const Position& earlier) const {
  const auto has = [&](const Timeline* on) {
    const auto found = clock.find(on);
    return found != clock.end() && found->second.number >= earlier.number;
  };
  return earlier.awaited() || has(earlier.line.get()) || has(&earlier.queue());
}

std::string CommandOrder::Name() const {
  return fmt::format("{}{}{}", site->function(), kernel.empty() ? "" : " of kernel ", kernel);
}

void CommandOrder::AtWait(std::function<void()> action) const {
  const HostLock lock;
  // A wait may name the command's chain or its whole queue.
  const auto once = [held = std::make_shared<std::function<void()>>(std::move(action))] {
    if (*held) std::exchange(*held, nullptr)();
  };
  line->at_wait.emplace(number, once);
  if (line->queue) line->queue->at_wait.emplace(number, once);
}

QueueOrder::QueueOrder() {
  const HostLock lock;
  auto& order = Lasting<Order>();
  if (++order.queues > 1) order.concurrent_until = order.commands + kCommandsThatExpectConcurrency;
}

QueueOrder::~QueueOrder() {
  const HostLock lock;
  --Lasting<Order>().queues;
}

void QueueOrder::Add(CommandOrder& command, std::span<const CommandOrder* const> needs, Rule rule) {
  const HostLock lock;
  auto& order = Lasting<Order>();
  command.number = ++order.commands;
  command.thread = std::this_thread::get_id();
  command.line = rule.follows_all ? line_ : ChainFor(line_, needs);
  command.line->last = line_->last = command.number;
  VectorClock& clock = command.clock;
  Merge(clock, rule.follows_all ? all_ : barrier_);
  for (const CommandOrder* need : needs) Merge(clock, need->clock);
  if (rule.follows_all) {
    std::erase_if(clock, [&](const auto& entry) { return entry.first->queue == line_; });
    all_.clear();
  }
  clock[command.line.get()] = command;
  Merge(all_, clock);
  if (rule.bars_later) barrier_ = clock;

  const bool takes_turns = order.latest.line && &order.latest.queue() != line_.get();
  if (takes_turns || !rule.follows_all)
    order.concurrent_until = command.number + kCommandsThatExpectConcurrency;
  order.latest = command;
}

void QueueOrder::Flush() {
  const HostLock lock;
  line_->submitted = line_->last;
}

bool IsSubmitted(const VectorClock& clock) {
  return std::ranges::all_of(clock, [](const auto& entry) { return entry.second.submitted(); });
}

void RequireSubmitted(const VectorClock& clock, const CallSite* waiter, std::string_view waits) {
  const HostLock lock;
  for (const auto& [line, position] : clock) {
    if (position.submitted()) continue;
    position.queue().submitted = position.queue().last;
    // Another thread's queue may be flushed at any moment.
    if (waiter == nullptr || position.site == nullptr) continue;
    if (waiter->function() != "clSetEventCallback" && position.thread != std::this_thread::get_id()) continue;
    ReportHostFault({.cause = Cause::kMissingFlush,
                     .summary = fmt::format("{} {} work that was never submitted", waiter->function(), waits),
                     .calls = {{waiter, fmt::format("{} {} it", waiter->function(), waits)},
                               {position.site, fmt::format("{} enqueued it, and its queue was not flushed",
                                                           position.site->function())}},
                     .status = Status::kRisk,
                     .details = {"a driver may hold commands back for ever; call clFlush on that queue"}});
  }
}

void NoteAwaited(const VectorClock& clock) {
  const HostLock lock;
  ++Lasting<Order>().waits;
  for (const auto& [key, position] : clock) {
    Timeline& line = *position.line;
    line.awaited = std::max<uint64_t>(line.awaited, position.number);
    while (!line.at_wait.empty() && line.at_wait.begin()->first <= position.number)
      line.at_wait.extract(line.at_wait.begin()).mapped()();
  }
}

uint64_t WaitCount() { return Lasting<Order>().waits; }

uint64_t CommandCount() { return Lasting<Order>().commands; }

bool ExpectsConcurrency() {
  const HostLock lock;
  return Lasting<Order>().commands < Lasting<Order>().concurrent_until;
}

}  // namespace kcheck::emulator
