// What a person reads while a run goes on, and when it is over.
#pragma once

#include <chrono>
#include <condition_variable>
#include <mutex>
#include <set>
#include <string>
#include <thread>

#include "core/files.h"
#include "core/result.h"

namespace kcheck {

// On a terminal, passes only move a progress line. In a pipe, each gets a plain line. Failures that
// share a dump have one entry.
class Terminal {
 public:
  // `beside_program`: standard output is a program's, whose findings were shown as they came.
  Terminal(size_t total, Path out, bool beside_program = false);
  ~Terminal();

  // Safe to call from many threads.
  // Outside a sweep, the test's name tells its result from the others, and the knobs are left out of its
  // line.
  void Show(const Result& result, bool in_sweep);
  // Counts a result that an earlier run has shown.
  void SkipOver();
  void Say(const std::string& line);

 private:
  void Tick();
  std::string ProgressLine() const;
  void Print(const std::string& text);

  const size_t total_;
  const Path out_;
  const bool beside_program_, interactive_, colored_;
  const std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();

  std::mutex mutex_;
  std::condition_variable closed_;
  bool closing_ = false;
  bool shows_progress_ = false;
  size_t done_ = 0, skipped_over_ = 0, failed_ = 0;
  std::set<std::string> explained_;  // Like skips and errors of a sweep are explained once.
  std::thread ticker_;
};

}  // namespace kcheck
