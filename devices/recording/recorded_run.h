// Runs a program on this machine under the recorder.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/emulator_report.h"
#include "core/process.h"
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
  bool watch_only = false;  // Only refused launches are recorded, so the program never waits for us.
};

// The settings.json of a recording.
std::string SettingsJson(const RecorderSettings& settings);

// Gives the command that runs `program` under the recorder. `recording` must be empty.
std::vector<std::string> PrepareRecording(const std::vector<std::string>& program, const Path& recording,
                                          const RecorderSettings& settings,
                                          const std::vector<std::string>& stand_ins);
// Where it did not, kcheck-record has said why.
bool ProgramStarted(const Path& recording);
// Empty where the program did not run on the emulator.
EmulatorReport EmulatorReportOf(const Path& recording);

// The program keeps our terminal and standard streams. A signal that asks us to stop stops it instead, so
// that a hung launch is still captured.
Exit RunRecorded(const std::vector<std::string>& program, const Path& recording,
                 const RecorderSettings& settings, const std::vector<std::string>& stand_ins);

}  // namespace kcheck::capture
