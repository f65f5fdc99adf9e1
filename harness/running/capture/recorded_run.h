// Runs a program on this machine under the recorder.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/process.h"
#include "core/profile.h"

namespace kcheck::capture {

struct RecorderSettings {
  uint64_t device_type = 0;      // A cl_device_type: the only kind that the program sees. 0 for all.
  std::optional<Profile> board;  // What those devices say of themselves.
  uint64_t max_data_bytes = 0;
  // Launches that are recorded even where they repeat others, counted from 1 in each process.
  uint64_t first_launch = 0;
  uint64_t last_launch = 0;
};

// The settings.json of a recording.
std::string SettingsJson(const RecorderSettings& settings);

// The program keeps our terminal and standard streams. A signal that asks us to stop stops it instead, so
// that a hung launch is still captured. `recording` must be empty.
Exit RunRecorded(const std::vector<std::string>& program, const Path& recording,
                 const RecorderSettings& settings, const std::vector<std::string>& stand_ins);

}  // namespace kcheck::capture
