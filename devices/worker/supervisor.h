// The worker is two processes. One holds the driver. The other, which never loads one, keeps its deadlines,
// reports how it ended, and kills it when the host goes away.
#pragma once

#include <functional>
#include <string_view>
#include <vector>

#include "frames.h"
#include "launch.h"

namespace kcheck::worker {

// For the driver's process.
Frame Receive();
void Send(nlohmann::json header, const std::vector<std::string_view>& blobs = {});
// Says what comes next, and for how long it may go on. May be called from a driver's thread.
void Watch(const KcStep& step, int round, double seconds);
void StopWatching();

nlohmann::json StepToJson(const KcStep& step, int round);

// Runs `serve` in a child whose standard streams no longer reach the channel. Returns the exit status.
int Supervise(const std::function<void()>& serve);

}  // namespace kcheck::worker
