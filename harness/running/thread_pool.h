// Threads that each have their own sessions with the devices that they have used.
#pragma once

#include <condition_variable>
#include <functional>
#include <list>
#include <mutex>
#include <thread>
#include <vector>

#include "devices/device.h"

namespace kcheck {

class ThreadPool;

class PoolThread {
 public:
  explicit PoolThread(ThreadPool& pool) : pool_(pool) {}

  Sessions& sessions() { return sessions_; }
  // Runs the tasks here and on whichever threads are idle, and waits for them all.
  void ForEach(size_t count, const std::function<void(size_t, PoolThread&)>& task);
  int pool_size() const;

 private:
  ThreadPool& pool_;
  Sessions sessions_;
};

class ThreadPool {
 public:
  using Task = std::function<void(size_t, PoolThread&)>;

  // Starts the tasks in order. The first exception stops the rest from starting, and is thrown again here.
  static void Run(int threads, size_t count, const Task& task);

 private:
  friend class PoolThread;
  struct Loop {
    const Task& task;
    size_t count;
    size_t started = 0;
    size_t finished = 0;
  };

  explicit ThreadPool(int threads) : threads_(threads) {}
  void Complete(Loop& loop, PoolThread& thread);
  void Help();
  void RunNext(Loop& loop, PoolThread& thread, std::unique_lock<std::mutex>& lock);

  int threads_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::list<Loop*> loops_;  // The newest first: a diagnosis under way comes before more of the sweep.
  std::exception_ptr failure_;
  bool closing_ = false;
};

// The cores that this process may use.
int UsableCores();

}  // namespace kcheck
