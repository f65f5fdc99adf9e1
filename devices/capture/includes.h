// Makes a program's source independent of the machine: its included files are stored beside it.
#pragma once

#include <map>
#include <string>

#include "devices/capture/journal.h"

namespace kcheck::capture {

// {"source": blob, "includes": {name: blob}, "options": text}. The names are paths from the source's own
// folder, and the options lose their -I. `headers` are clCompileProgram's, by name.
Json GatherSource(const std::string& source, const std::string& options,
                  const std::map<std::string, std::string>& headers);

}  // namespace kcheck::capture
