// Tells a launch that is slow on the emulator from one that never ends: as work-groups end, the emulator
// touches a file. It is all in this header, since the worker and the recorder link no library of ours.
#pragma once

#include <fcntl.h>
#include <sys/stat.h>

#include <atomic>
#include <cstdlib>
#include <ctime>

namespace kcheck {

inline constexpr const char* kEmulatorPulseVariable =
    "KCHECK_EMULATOR_PULSE";  // The path of a file that exists.

inline double InSeconds(timespec time) {
  return static_cast<double>(time.tv_sec) + 1e-9 * static_cast<double>(time.tv_nsec);
}

// The clock that files are stamped with.
inline double CoarseNow() {
  timespec now{};
  clock_gettime(CLOCK_REALTIME_COARSE, &now);
  return InSeconds(now);
}

// Cheap enough to call after every work-group.
inline void SendPulse() {
  constexpr double kPause = 0.05;
  static const char* const kPath = std::getenv(kEmulatorPulseVariable);
  static std::atomic<double> last = 0;
  if (kPath == nullptr) return;
  const double now = CoarseNow(), before = last.load(std::memory_order_relaxed);
  if (now >= before && now < before + kPause) return;
  last.store(now, std::memory_order_relaxed);
  utimensat(AT_FDCWD, kPath, nullptr, 0);
}

// Just after a deadline of `seconds`: whether a work-group ended in its last quarter.
inline bool WasAdvancing(const char* path, double seconds) {
  struct stat file {};
  return stat(path, &file) == 0 && CoarseNow() - InSeconds(file.st_mtim) < seconds / 4;
}

}  // namespace kcheck
