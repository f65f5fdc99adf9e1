// Reads a farm file: the boards, how to reach them and how to reset them.
#pragma once

#include <vector>

#include "core/board.h"

namespace kcheck {

inline constexpr int kMaxBoards = 256;
inline constexpr int kMaxBoardSlots = 32;

inline constexpr const char* kFarmOptionHelp = "The file that names remote boards (default: $KCHECK_FARM)";

// With an empty path, that of $KCHECK_FARM, and no boards where that is empty too. Throws InputError.
std::vector<BoardSettings> LoadFarmFile(Path path);

}  // namespace kcheck
