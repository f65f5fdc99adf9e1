// The reports that stand beside results.json. Names and logs stay text in each.
#pragma once

#include <string>

#include "core/files.h"
#include "core/result.h"

namespace kcheck {

std::string FormatJunit(const Run& run);
// Short enough for a CI job's summary or a comment, however large the run.
std::string FormatMarkdown(const Run& run);
// SARIF 2.1.0: each fault once, whichever devices had it.
std::string FormatSarif(const Run& run);
// One page that needs no other file. The sources that it shows come from the dumps under `folder`.
std::string FormatHtml(const Run& run, const Path& folder);

}  // namespace kcheck
