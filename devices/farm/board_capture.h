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

// Gives the recorder's path on the board. Throws ToolError where there is none for it.
std::string InstallRecorder(const Board& board);
// A new folder on the board, with the recorder's settings in it. Throws ToolError.
std::string NewRecording(const BoardSettings& board, const std::string& settings_json);
// Throws ToolError.
void FetchRecording(const BoardSettings& board, const std::string& remote, const Path& recording);

// What the program prints goes to our standard error. A signal that asks us to stop stops it instead, so that
// a hung launch is still captured. Throws ToolError.
BoardCapture RecordOnBoard(Board& board, const CaptureRequest& request, const Path& recording);

}  // namespace kcheck
