// Runs jobs on a pool's boards, leasing a slot for each.
#pragma once

#include "devices/farm/pool.h"

namespace kcheck {

std::unique_ptr<Session> OpenBoardSession(BoardPool& pool);

}  // namespace kcheck
