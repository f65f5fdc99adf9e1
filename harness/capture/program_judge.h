// One verdict of a program that ran here: its findings, its own end, and what was not checked.
#pragma once

#include "harness/capture/against/against.h"
#include "harness/capture/watched_program.h"
#include "harness/targets/target.h"
#include "harness/trial/subject.h"

namespace kcheck::capture {

// For --against. It gets the findings so far.
using Comparer = std::function<Comparison(const Recording&, const std::vector<Finding>&)>;

// The attempt keeps the recording's `folder` for the dumps of its findings.
Attempt JudgeWatched(WatchedProgram watched, const std::shared_ptr<TemporaryFolder>& folder, const Test& test,
                     const Target& target, SourceTracer& tracer, const Comparer& compare = nullptr);

}  // namespace kcheck::capture
