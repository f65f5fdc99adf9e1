// Puts a program on this machine under the recorder.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/files.h"
#include "core/profile.h"

namespace kcheck::capture {

struct RecorderSettings {
  uint64_t device_type = 0;      // A cl_device_type: the only kind that the program sees. 0 for all.
  std::string platform;          // The name of the only platform that it sees. Empty for all.
  bool emulated = false;         // The emulator is its only driver.
  std::optional<Profile> board;  // What the emulator is; without one, the generous device.
  uint64_t max_data_bytes = 0;
  // Launches that are recorded even where they repeat others, counted from 1 in each process.
  uint64_t first_launch = 0;
  uint64_t last_launch = 0;
  // Only launches that are refused or have a new finding are recorded, and only the latter with their
  // buffers. As a board, so are those that ask most of it.
  bool watch_only = false;
  bool traces = false;                             // Every launch goes into a trace, and is waited for.
  std::vector<std::string> stand_ins;              // Further names under which the program opens OpenCL.
  std::map<std::string, std::string> environment;  // For the recorder, here or on a board.
};

// The settings.json of a recording.
std::string SettingsJson(const RecorderSettings& settings);

// Gives the command that runs `program` under the recorder. `recording` must be empty.
std::vector<std::string> PrepareRecording(const std::vector<std::string>& program, const Path& recording,
                                          const RecorderSettings& settings);
// Where it did not, kcheck-record has said why.
bool ProgramStarted(const Path& recording);

}  // namespace kcheck::capture
