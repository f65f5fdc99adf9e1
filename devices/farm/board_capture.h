// Runs a program on a board under kcheck-record, and brings the recording home.
#pragma once

#include "devices/farm/board.h"
#include "devices/farm/shell.h"

namespace kcheck {

struct CaptureRequest {
  std::vector<std::string> program;  // Runs in the board's `programs:` folder, or where a login starts.
  std::vector<std::string> stand_ins;
  std::string settings_json;
};

struct BoardCapture {
  int status = 0;       // The program's, as a shell gives it.
  std::string trouble;  // Where the board was lost while the program ran. The recording may then be missing.
};

// What the program prints goes to our standard error. A signal that asks us to stop stops it instead, so that
// a hung launch is still captured. Throws ToolError.
BoardCapture RecordOnBoard(Board& board, const CaptureRequest& request, const Path& recording);

}  // namespace kcheck
