#include "harness/running/work_pool.h"

#include <sched.h>

#include <algorithm>

namespace kcheck {

Outcome Bench::Run(Device& device, const Job& job, const RunOptions& options) {
  std::unique_ptr<Session>& session = sessions_[&device];
  if (!session) session = device.Open();
  return session->Run(job, options);
}

void Bench::ForEach(size_t count, const WorkPool::Task& task) {
  WorkPool::Loop loop{task, count};
  pool_.Complete(loop, *this);
}

int Bench::pool_size() const { return pool_.threads_; }

void WorkPool::RunNext(Loop& loop, Bench& bench, std::unique_lock<std::mutex>& lock) {
  const size_t index = loop.started++;
  if (!failure_) {
    std::exception_ptr thrown;
    lock.unlock();
    try {
      loop.task(index, bench);
    } catch (...) {
      thrown = std::current_exception();
    }
    lock.lock();
    if (!failure_) failure_ = thrown;
  }
  if (++loop.finished == loop.count) changed_.notify_all();
}

void WorkPool::Complete(Loop& loop, Bench& bench) {
  std::unique_lock lock(mutex_);
  const auto place = loops_.insert(loops_.begin(), &loop);
  changed_.notify_all();
  while (loop.started < loop.count) RunNext(loop, bench, lock);
  changed_.wait(lock, [&] { return loop.finished == loop.count; });
  loops_.erase(place);
  if (failure_) std::rethrow_exception(failure_);
}

void WorkPool::Help() {
  Bench bench(*this);
  std::unique_lock lock(mutex_);
  while (!closing_) {
    const auto open =
        std::find_if(loops_.begin(), loops_.end(), [](Loop* loop) { return loop->started < loop->count; });
    if (open != loops_.end()) {
      RunNext(**open, bench, lock);
    } else {
      changed_.wait(lock);
    }
  }
}

void WorkPool::Run(int threads, size_t count, const Task& task) {
  WorkPool pool(threads);
  Loop loop{task, count};
  pool.loops_.push_back(&loop);
  std::vector<std::jthread> helpers(threads);
  std::generate(helpers.begin(), helpers.end(), [&] { return std::jthread(&WorkPool::Help, &pool); });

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
