// Keeps a reused output folder's dumps/ to the failures of its latest run.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "core/files.h"
#include "core/result.h"

namespace kcheck {

// Moves the dumps that neither `run` nor `still_needed` names to old-dumps/, where they replace those moved
// before, and adds a note. One that the user has edited, renamed or copied stays put; so do all where one of
// `inputs` is a dump.
void SetOldDumpsAside(const Path& out, const std::set<std::string>& still_needed,
                      const std::vector<std::string>& inputs, Run& run);

// Such a note is about one folder, and untrue of one that it is merged into.
bool IsAboutOldDumps(std::string_view note);

}  // namespace kcheck
