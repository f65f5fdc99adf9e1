// A recording: the folder that the recorder fills inside a program, and that `kcheck capture` turns into a
// case.
//
//   settings.json   optional, from the host: limits, and the board that the program should see
//   totals          Totals, shared by every process
//   NAME.jsonl      a process's journal: one JSON object a line, each written before its call
//   NAME.progress   that process's Progress
//   NAME.trace      with --against, a frame (devices/worker/frames.h) for each launch: the patches that
//                   bring its regions up to date, and then those of the launch itself
//   blobs/HASH      sources, programs (as JSON) and buffers' contents
//   binaries/HASH   for a binary that a program fetched, the blob of the program that it was built from
//
// On the emulator it is also the folder of core/emulator_folder.h.
#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

namespace kcheck::capture {

inline constexpr int kRecordingFormat = 1;
inline constexpr const char* kRecordingVariable = "KCHECK_RECORDING";

inline constexpr uint64_t kDefaultDataBytes = uint64_t{4} << 30;
// A step counter or a growing size would otherwise make every launch distinct.
inline constexpr int kMostScalarVariants = 64;
inline constexpr int kMostRecordedLaunches = 2000;

// A driver holds each launch in memory until it has run, and boards' drivers run out.
inline constexpr uint64_t kLongQueue = 2000;

// Why something is missing from a recording. Each is counted by a kernel's or a function's name.
inline constexpr const char* kMissedPastLimit = "limit";
inline constexpr const char* kMissedCommandBuffer = "command-buffer";
inline constexpr const char* kMissedRecordable = "recordable-queue";
inline constexpr const char* kMissedKernel = "unknown-kernel";
inline constexpr const char* kMissedNative = "native";
inline constexpr const char* kMissedFunction = "function";
inline constexpr const char* kMissedInclude = "include";
inline constexpr const char* kMissedDevice = "device";  // By the name of the platform that ran it instead.

inline constexpr const char* kTraceExtension = ".trace";
inline constexpr uint64_t kMostTraceBytes = uint64_t{16} << 30;  // Of each process.
// A trace numbers its patches of this size or more, and holds each once. A frame's "repeats" pairs the place
// of a patch that it leaves out with that number.
inline constexpr size_t kLargePatch = 4096;
// Why a launch's memory is not in a trace.
inline constexpr const char* kUntracedPastLimit = "limit";
inline constexpr const char* kUntracedUserEvent = "user-event";
inline constexpr const char* kUntracedUnreadable = "unreadable";
inline constexpr const char* kUntracedRefused = "refused";

// These two are mapped into memory, so updating them costs no system call and survives a crash.
struct Totals {
  uint64_t data_bytes;
  uint64_t write_error;  // An errno.
};

struct Progress {
  static constexpr int kKernelBits = 20;
  static constexpr size_t kSlots = 16384;
  static constexpr size_t kCounters = 1024;

  uint64_t launches;
  uint64_t left_out;  // Distinct, but past the limits above.
  uint64_t exited;
  uint64_t latest;  // The last launch to start, in the form that follows.
  // For each launch that is not known to have finished: its number, above its kernel's index in the journal.
  uint64_t unfinished[kSlots];
  // Older recordings end here.
  uint64_t longest_queue;  // The most launches in one queue with no wait: their count, above the last kernel.
  uint64_t missed[kCounters];  // The journal's "missed" lines say what each counts.

  static uint64_t NumberOf(uint64_t slot) { return slot >> kKernelBits; }
  static uint64_t KernelOf(uint64_t slot) { return slot & ((uint64_t{1} << kKernelBits) - 1); }

  // Oldest first.
  std::vector<uint64_t> Unfinished() const {
    std::vector<uint64_t> slots;
    for (const uint64_t& slot : unfinished) {
      if (const uint64_t value = __atomic_load_n(&slot, __ATOMIC_RELAXED)) slots.push_back(value);
    }
    std::sort(slots.begin(), slots.end());
    return slots;
  }
};

}  // namespace kcheck::capture
