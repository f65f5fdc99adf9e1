// The kinds of target, one file each. A device must outlive its target.
#pragma once

#include <memory>

#include "devices/farm/pool.h"
#include "harness/targets/target.h"

namespace kcheck {

std::unique_ptr<Target> MakeDriverTarget(std::string name, Device& device);
std::unique_ptr<Target> MakeFarmTarget(std::string name, BoardPool& boards);
std::unique_ptr<Target> MakeOclgrindTarget(Device& simulator);
// Jobs are held against the board's profile, and then run on `cpu`.
std::unique_ptr<Target> MakeProfileTarget(std::string name, const Profile& board, Device& cpu);
// Jobs are only built. Fixes are run on `cpu`, where there is one.
std::unique_ptr<Target> MakeCompilerTarget(std::string name, const Profile& board, Device* cpu);

}  // namespace kcheck
