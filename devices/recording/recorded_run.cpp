#include "devices/recording/recorded_run.h"

#include <fmt/core.h>
#include <spawn.h>
#include <sys/wait.h>

#include <csignal>
#include <cstring>
#include <nlohmann/json.hpp>

#include "core/error.h"
#include "core/profile_json.h"
#include "core/version.h"
#include "devices/capture/recording.h"
#include "devices/emulated_device.h"

namespace kcheck::capture {
namespace {

// While it lives, the signals that end a wait are held for sigwaitinfo.
class HeldSignals {
 public:
  HeldSignals() {
    sigemptyset(&held);
    for (const int number : {SIGCHLD, SIGINT, SIGQUIT, SIGTERM, SIGHUP}) sigaddset(&held, number);
    pthread_sigmask(SIG_BLOCK, &held, &before);
  }
  ~HeldSignals() {
    const timespec now{};
    while (sigtimedwait(&held, nullptr, &now) > 0) {
    }
    pthread_sigmask(SIG_SETMASK, &before, nullptr);
  }

  sigset_t held{}, before{};
};

}  // namespace

std::string SettingsJson(const RecorderSettings& settings) {
  nlohmann::json fields = {
      {"device_type", settings.device_type},   {"platform", settings.platform},
      {"watch_only", settings.watch_only},     {"max_data_bytes", settings.max_data_bytes},
      {"first_launch", settings.first_launch}, {"last_launch", settings.last_launch}};
  return fields.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

std::vector<std::string> PrepareRecording(const std::vector<std::string>& program, const Path& recording,
                                          const RecorderSettings& settings,
                                          const std::vector<std::string>& stand_ins) {
  WriteFile(recording / "settings.json", SettingsJson(settings));
  std::vector<std::string> words = {CompanionPath("kcheck-record")};
  if (settings.emulated) words.insert(words.end(), {"--emulator", EmulatorLibrary()});
  if (settings.board) WriteFile(recording / kEmulatedBoardFile, ProfileToJson(*settings.board));
  for (const std::string& name : stand_ins) words.insert(words.end(), {"--stand-in", name});
  words.insert(words.end(), {recording, "--"});
  words.insert(words.end(), program.begin(), program.end());
  return words;
}

bool ProgramStarted(const Path& recording) { return std::filesystem::exists(recording / "totals"); }

EmulatorReport EmulatorReportOf(const Path& recording) {
  const Path file = recording / kEmulatorReportFile;
  return ReadEmulatorReport(std::filesystem::exists(file) ? ReadTextFile(file) : "");
}

Exit RunRecorded(const std::vector<std::string>& program, const Path& recording,
                 const RecorderSettings& settings, const std::vector<std::string>& stand_ins) {
  std::vector<std::string> words = PrepareRecording(program, recording, settings, stand_ins);
  std::vector<char*> argv(words.size() + 1);
  for (size_t i = 0; i < words.size(); ++i) argv[i] = words[i].data();

  const HeldSignals signals;
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setsigmask(&attributes, &signals.before);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
  pid_t child = 0;
  const int error = posix_spawn(&child, argv[0], nullptr, &attributes, argv.data(), environ);
  posix_spawnattr_destroy(&attributes);
  if (error != 0) throw ToolError(fmt::format("cannot start {}: {}", words[0], std::strerror(error)));

  int status = 0;
  while (waitpid(child, &status, WNOHANG) == 0) {
    siginfo_t sent{};
    const timespec second{1, 0};
    const int number = sigtimedwait(&signals.held, &sent, &second);
    // What the terminal sends has reached the program already.
    if (number > 0 && number != SIGCHLD && sent.si_code != SI_KERNEL) kill(child, number);
  }
  return {.code = WIFEXITED(status) ? WEXITSTATUS(status) : 0,
          .signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0};
}

}  // namespace kcheck::capture
