// Whether a kernel runs in gangs, or one work-item at a time. A gang pays for all its lanes, so it is the
// slower where few of them have work. This goes by counts and not by the clock, so a program runs the same
// code every time.
#pragma once

#include <algorithm>
#include <cstdint>

namespace kcheck::emulator {

class WidthChoice {
 public:
  bool runs_singly() const { return single_launches_left_ > 0; }

  // `waste` is the launch's Group::gang_waste.
  void NoteLaunch(int64_t waste) {
    if (runs_singly()) {
      --single_launches_left_;
    } else if ((waste_ += waste) > kCostOfCompiling) {
      // Other arguments may give all lanes work, so gangs are tried again, ever more rarely.
      single_launches_left_ = next_stretch_;
      next_stretch_ = std::min(4 * next_stretch_, kLongestStretch);
    }
  }

 private:
  static constexpr int64_t kCostOfCompiling = 100'000'000;  // In instructions, like the waste.
  static constexpr int64_t kLongestStretch = 1024;

  int64_t waste_ = 0;  // Of all its launches in gangs.
  int64_t next_stretch_ = 16;
  int64_t single_launches_left_ = 0;
};

}  // namespace kcheck::emulator
