// The kinds of target, one file each. A device must outlive its target.
#pragma once

#include <functional>
#include <memory>

#include "devices/farm/pool.h"
#include "harness/targets/target.h"

namespace kcheck {

std::unique_ptr<Target> MakeDriverTarget(std::string name, Device& device);
std::unique_ptr<Target> MakeFarmTarget(std::string name, BoardPool& boards);
std::unique_ptr<Target> MakeEmulatorTarget(Device& generous);

// Starts it when it is first needed. Safe to call from many threads.
using GenerousEmulator = std::function<Device&()>;
std::unique_ptr<Target> MakeOclgrindTarget(Device& simulator, GenerousEmulator generous);
// The emulator as any board, likewise.
using BoardEmulator = std::function<Device&(const Profile&)>;
// Throws ToolError where a compiler that it needs is missing.
std::unique_ptr<Target> MakeProfileTarget(std::string name, const Profile& board, BoardEmulator emulator,
                                          GenerousEmulator generous);

}  // namespace kcheck
