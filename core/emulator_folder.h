// The folder through which the emulator, in each process of a program under kcheck, takes its board and
// tells what it found. It outranks the bare driver's variables, which the program's own launcher may set.
// It is all in this header, since the recorder links no library of ours.
#pragma once

#include <cstddef>
#include <cstdint>

namespace kcheck {

inline constexpr const char* kEmulatorFolderVariable = "KCHECK_EMULATOR_FOLDER";

inline constexpr const char* kEmulatedBoardFile = "board.json";  // Absent for the generous device.
inline constexpr const char* kEmulatorReportFile = "emulator.report";
inline constexpr const char* kEmulatorTallyFile = "emulator.tally";
inline constexpr const char* kEmulatorPulseFile = "emulator.pulse";
inline constexpr const char* kEmulatorCacheLink = "emulator.cache";  // To where compiled programs are kept.

// The buffers that are kept for the dumps of one program's findings.
inline constexpr uint64_t kMostDumpedBytes = uint64_t{256} << 20;

// It is made before the program starts and mapped into memory, so it outlasts a full disk and a crash.
// Each process that has the emulator holds a shared lock on it.
struct EmulatorTally {
  static constexpr size_t kSlots = 32768;

  uint64_t begun;
  uint64_t launches;         // Those that were checked.
  uint64_t write_error;      // An errno: something is missing from the report.
  uint64_t last_slot;        // Slots are numbered from 1.
  uint32_t repeats[kSlots];  // By a finding's slot: the later launches that had it too.
};

}  // namespace kcheck
