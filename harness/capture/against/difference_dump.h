// The dump of a launch that differs: the wrong side's job, with ranges round what the other side wrote.
#pragma once

#include "harness/capture/against/launch_pair.h"
#include "harness/capture/against/replays.h"
#include "reports/dump.h"

namespace kcheck::capture {

// Its result has only the finding's verdict. Nothing where the buffers are too large to keep.
std::optional<Dump> DumpOfDifference(const LaunchPair& pair, size_t wrong_side, const Replay& replay,
                                     const Finding& finding);

}  // namespace kcheck::capture
