// Turns the paths or the program given to `kcheck run` into cases.
#pragma once

#include <string>
#include <vector>

#include "core/test.h"

namespace kcheck {

struct Inputs {
  std::vector<CaseFile> cases;
  std::vector<std::string> notes;
};

// Case files, bare .cl sources, and folders of case files. Throws InputError.
Inputs LoadInputs(const std::vector<std::string>& paths, const Bindings& settings);

// The one test of `kcheck run -- PROGRAM`. Throws InputError.
Inputs InputsOfProgram(const std::vector<std::string>& words);

// For --sources. Throws InputError.
std::vector<Path> SourceFolders(const std::vector<std::string>& folders);
inline constexpr const char* kSourcesOptionHelp =
    "Where to look for the files that a program's sources came from (default: the current folder)";

}  // namespace kcheck
