#include "devices/emulator/api/wanted_profile.h"

#include <dlfcn.h>
#include <fmt/core.h>

#include <array>
#include <cstdio>
#include <cstdlib>

#include "core/emulator_folder.h"
#include "core/error.h"
#include "core/files.h"
#include "core/portable/emulator_link.h"
#include "core/profile_json.h"
#include "core/text.h"
#include "devices/emulator/api/lacks.h"

namespace kcheck::emulator::api {
namespace {

// Beside this library in a build's folder, and otherwise in the installed tree's bin.
Path OwnKcheck() {
  Dl_info library{};
  dladdr(reinterpret_cast<void*>(&OwnKcheck), &library);
  const Path folder = std::filesystem::weakly_canonical(library.dli_fname).parent_path();
  return std::filesystem::exists(folder / "kcheck") ? folder / "kcheck" : folder / "../../bin/kcheck";
}

// kcheck reads it, so that its parsers stay out of the user's program.
std::string AskKcheck(const std::string& name) {
  const std::string command =
      fmt::format("LD_PRELOAD= {}= {} devices --json --device={} 2>&1 </dev/null", KC_EMULATOR_PROFILE,
                  ShellQuote(OwnKcheck().string()), ShellQuote(name));
  std::string answer;
  if (std::FILE* output = popen(command.c_str(), "re")) {
    std::array<char, 4096> piece{};
    while (const size_t size = std::fread(piece.data(), 1, piece.size(), output))
      answer.append(piece.data(), size);
    // Its status is lost in a program that ignores SIGCHLD.
    pclose(output);
  }
  if (answer.starts_with('{')) return answer;
  throw InputError(fmt::format("{} is '{}': {}", KC_EMULATOR_PROFILE, name, Trim(answer)));
}

}  // namespace

std::string WantedProfile() {
  std::error_code absent;
  if (!FolderOfKcheck().empty()) {
    const Path board = FolderOfKcheck() + kEmulatedBoardFile;
    return std::filesystem::exists(board, absent) ? ReadTextFile(board) : "";
  }
  const char* variable = std::getenv(KC_EMULATOR_PROFILE);
  std::string setting(Trim(variable != nullptr ? variable : ""));
  if (setting.empty() || Lowercase(setting) == kEmulatorName) return {};
  if (setting.starts_with('{')) return setting;
  return Guarded([&] { return ProfileToJson(ProfileFromJson(ReadTextFile(setting))); },
                 [&](const char* /*not_json*/) { return AskKcheck(setting); });
}

}  // namespace kcheck::emulator::api
