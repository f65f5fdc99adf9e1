// Reads a farm file: the boards, how to reach them and how to reset them.
#pragma once

#include <vector>

#include "core/board.h"

namespace kcheck {

inline constexpr int kMaxBoards = 256;
inline constexpr int kMaxBoardSlots = 32;

// Throws InputError.
std::vector<BoardSettings> LoadFarmFile(const Path& path);

}  // namespace kcheck
