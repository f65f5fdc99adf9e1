#include "harness/running/thread_pool.h"

#include <sched.h>

#include <algorithm>

namespace kcheck {

void PoolThread::ForEach(size_t count, const ThreadPool::Task& task) {
  ThreadPool::Loop loop{task, count};
  pool_.Complete(loop, *this);
}

int PoolThread::pool_size() const { return pool_.threads_; }

void ThreadPool::RunNext(Loop& loop, PoolThread& thread, std::unique_lock<std::mutex>& lock) {
  const size_t index = loop.started++;
  if (!failure_) {
    std::exception_ptr thrown;
    lock.unlock();
    try {
      loop.task(index, thread);
    } catch (...) {
      thrown = std::current_exception();
    }
    lock.lock();
    if (!failure_) failure_ = thrown;
  }
  if (++loop.finished == loop.count) changed_.notify_all();
}

void ThreadPool::Complete(Loop& loop, PoolThread& thread) {
  std::unique_lock lock(mutex_);
  const auto place = loops_.insert(loops_.begin(), &loop);
  changed_.notify_all();
  while (loop.started < loop.count) RunNext(loop, thread, lock);
  changed_.wait(lock, [&] { return loop.finished == loop.count; });
  loops_.erase(place);
  if (failure_) std::rethrow_exception(failure_);
}

void ThreadPool::Help() {
  PoolThread thread(*this);
  std::unique_lock lock(mutex_);
  while (!closing_) {
    const auto open =
        std::find_if(loops_.begin(), loops_.end(), [](Loop* loop) { return loop->started < loop->count; });
    if (open != loops_.end()) {
      RunNext(**open, thread, lock);
    } else {
      changed_.wait(lock);
    }
  }
}

void ThreadPool::Run(int threads, size_t count, const Task& task) {
  ThreadPool pool(threads);
  Loop loop{task, count};
  pool.loops_.push_back(&loop);
  std::vector<std::jthread> helpers(threads);
  std::generate(helpers.begin(), helpers.end(), [&] { return std::jthread(&ThreadPool::Help, &pool); });

  std::unique_lock lock(pool.mutex_);
  pool.changed_.wait(lock, [&] { return loop.finished == loop.count; });
  pool.closing_ = true;
  pool.changed_.notify_all();
  if (pool.failure_) std::rethrow_exception(pool.failure_);
}

int UsableCores() {
  cpu_set_t cores;
  return sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : 1;
}

}  // namespace kcheck
