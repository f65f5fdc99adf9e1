#include "devices/recording/recorded_run.h"

#include <nlohmann/json.hpp>

#include "core/emulator_folder.h"
#include "core/profile_json.h"
#include "core/version.h"
#include "devices/capture/recording.h"
#include "devices/emulated_device.h"

namespace kcheck::capture {

std::string SettingsJson(const RecorderSettings& settings) {
  nlohmann::json fields = {
      {"device_type", settings.device_type},   {"platform", settings.platform},
      {"emulated", settings.emulated},         {"notes_demands", settings.board.has_value()},
      {"watch_only", settings.watch_only},     {"max_data_bytes", settings.max_data_bytes},
      {"first_launch", settings.first_launch}, {"last_launch", settings.last_launch}};
  if (settings.traces) fields["max_trace_bytes"] = kMostTraceBytes;
  return fields.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

std::vector<std::string> PrepareRecording(const std::vector<std::string>& program, const Path& recording,
                                          const RecorderSettings& settings) {
  WriteFile(recording / "settings.json", SettingsJson(settings));
  std::vector<std::string> words = {CompanionPath("kcheck-record")};
  if (settings.emulated) {
    words.insert(words.end(), {"--emulator", EmulatorLibrary()});
    const BuildCache cache(BuildCache::DefaultFolder());
    cache.TrimNowAndThen();
    std::error_code ignored;  // The program then builds all anew.
    std::filesystem::create_directory(cache.ProgramsFolder(), ignored);
    std::filesystem::create_directory_symlink(cache.ProgramsFolder(), recording / kEmulatorCacheLink,
                                              ignored);
  }
  if (settings.board) WriteFile(recording / kEmulatedBoardFile, ProfileToJson(*settings.board));
  for (const std::string& name : settings.stand_ins) words.insert(words.end(), {"--stand-in", name});
  words.insert(words.end(), {recording, "--"});
  words.insert(words.end(), program.begin(), program.end());
  return words;
}

bool ProgramStarted(const Path& recording) {
  std::error_code absent;
  return std::filesystem::file_size(recording / "totals", absent) > 0 && !absent;
}

}  // namespace kcheck::capture
