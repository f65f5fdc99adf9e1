// One verdict of a program that ran here: its findings, its own end, and what was not checked.
#pragma once

#include "harness/capture/watched_program.h"
#include "harness/targets/target.h"
#include "harness/trial/subject.h"

namespace kcheck::capture {

// The attempt keeps the recording's `folder` for the dumps of its findings.
Attempt JudgeWatched(WatchedProgram watched, const std::shared_ptr<TemporaryFolder>& folder, const Test& test,
                     const Target& target, SourceTracer& tracer);

}  // namespace kcheck::capture
