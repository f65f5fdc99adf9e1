// Reads what a worker sends. A wild kernel can damage the worker's memory, so nothing in it is taken on
// trust: whatever does not fit the job is a BrokenStream.
#pragma once

#include <functional>
#include <vector>

#include "devices/worker_link.h"

namespace kcheck {

std::vector<Profile> ReadDevices(const std::function<void(char*, size_t)>& read, size_t noise);

// Fills `reply` as the messages come, so that it still tells how far the job got when the stream breaks.
void ReadReply(const std::function<void(char*, size_t)>& read, const Job& job, WorkerReply& reply,
               bool on_mirrors = false);

}  // namespace kcheck
