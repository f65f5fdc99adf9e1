// results.json, and the journal results.jsonl that is appended to as results come.
#pragma once

#include <string>
#include <vector>

#include "core/files.h"
#include "core/result.h"

namespace kcheck {

// One line of the journal, without its newline.
std::string FormatRecord(const Result& result);
// A last line that was cut short is left out. Throws InputError for any other damage.
std::vector<Result> ReadJournal(const Path& path);

// The text of results.json.
std::string FormatResults(const Run& run);
// Throws InputError.
Run ReadResults(const Path& path);

}  // namespace kcheck
