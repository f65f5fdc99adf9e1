// The files of a dump. Private to this folder.
#pragma once

#include <string>
#include <string_view>

#include "reports/anonymous.h"
#include "reports/dump.h"

namespace kcheck {

// A buffer's data files, relative to the dump. Empty where it has none.
struct DataFiles {
  std::string input, low, high, actual;
};
DataFiles DataFilesOf(const Dump& dump, size_t buffer);

std::string DumpCase(const Dump& dump);
std::string DumpProgram(const Dump& dump);
std::string DumpReport(const Dump& dump);

}  // namespace kcheck
