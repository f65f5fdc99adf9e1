// What a farm file says of one board.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/files.h"

namespace kcheck {

// The tag that every board of a farm file has.
inline constexpr std::string_view kWholeFarm = "farm";

// The one phone that adb sees, unless the farm file gives this name another meaning.
inline constexpr std::string_view kPluggedPhone = "adb";

struct LabgridPlace {
  std::string name;
  std::string coordinator;  // Empty for labgrid's own choice.
  double wait = 300;        // Seconds, while someone else has the place.
};

struct BoardSettings {
  using Words = std::vector<std::string>;

  std::string name;
  std::string kind;  // May be empty.
  Words tags;
  int slots = 1;
  bool in_farm_file = true;

  // Commands for the host, which run in `host_folder`.
  Words shell;  // Starts a shell on the board that reads our standard input.
  Words reset;
  std::optional<LabgridPlace> labgrid;
  Path host_folder;
  double silence = 60;  // Seconds without a word, after which the board counts as lost.
  double boot_timeout = 180;

  // What is on the board. Empty texts are found out there.
  std::string arch;
  std::string device;
  std::string library;
  std::string folder;
  std::string programs;  // Where programs run. A farm file's `command:` tests are skipped without it.
  Words wrapper;         // Goes before the worker's path.
  Words kernel_log = {"dmesg"};
  std::map<std::string, std::string> environment;
};

}  // namespace kcheck
