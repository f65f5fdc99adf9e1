#include "devices/emulator/api/callbacks.h"

#include <condition_variable>
#include <deque>
#include <thread>

#include "devices/emulator/host/lasting.h"

namespace kcheck::emulator::api {
namespace {

struct DueCallbacks {
  std::mutex mutex;
  std::condition_variable drained;
  std::deque<std::function<void()>> list;
  bool has_thread = false;
};

thread_local bool in_callback = false;

void CallBackAll() {
  in_callback = true;
  auto& due = Lasting<DueCallbacks>();
  std::unique_lock lock(due.mutex);
  while (!due.list.empty()) {
    std::function<void()> callback = std::move(due.list.front());
    due.list.pop_front();
    lock.unlock();
    std::exchange(callback, nullptr)();
    lock.lock();
  }
  due.has_thread = false;
  due.drained.notify_all();
}

}  // namespace

void CallBackLater(std::function<void()> callback) {
  auto& due = Lasting<DueCallbacks>();
  const std::lock_guard lock(due.mutex);
  due.list.push_back(std::move(callback));
  if (!std::exchange(due.has_thread, true)) std::thread(CallBackAll).detach();
}

bool IsInCallback() { return in_callback; }

void LetCallbacksRun() {
  // No longer, since a callback may be waiting for a lock of this very thread.
  constexpr std::chrono::milliseconds kMoment(20);
  auto& due = Lasting<DueCallbacks>();
  std::unique_lock lock(due.mutex);
  if (!in_callback) due.drained.wait_for(lock, kMoment, [&] { return !due.has_thread; });
}

}  // namespace kcheck::emulator::api
