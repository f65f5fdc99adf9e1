#include "devices/farm/board_capture.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <csignal>
#include <fstream>
#include <sstream>

#include "core/error.h"
#include "core/text.h"

namespace kcheck {
namespace {

constexpr std::string_view kEndedLine = "ended";

// While it lives, Ctrl-C is ours to see, and does not cut the waits on children short.
class StopRequests {
 public:
  StopRequests() {
    for (auto& [number, before] : handlers_) {
      before = std::signal(number, [](int) { asked = true; });
      if (before == SIG_IGN) std::signal(number, SIG_IGN);
    }
  }
  ~StopRequests() {
    for (const auto& [number, before] : handlers_) std::signal(number, before);
  }

  static inline std::atomic<bool> asked = false;

 private:
  std::array<std::pair<int, void (*)(int)>, 3> handlers_{{{SIGINT, {}}, {SIGTERM, {}}, {SIGHUP, {}}}};
};

std::string OutputOf(const BoardSettings& board, const ShellAnswer& answer) {
  if (answer.status != 0) throw ToolError(fmt::format("board {}: {}", board.name, LastWords(answer.errors)));
  return answer.output;
}

// With no status where the board fell silent or the link dropped.
ShellAnswer WatchProgram(const BoardSettings& board, const std::string& script) {
  const StopRequests requests;
  BoardScript running(board, script);
  Child* shell = running.streams();
  while (shell != nullptr) {
    const std::optional<std::string> line = ReadLine(*shell, After(board.silence));
    fmt::print(stderr, "{}", Printable(running.TakeErrors()));
    if (!line) return {};
    if (line == kEndedLine) break;
    if (StopRequests::asked) shell->CloseInput();
  }
  return running.Finish();
}

// The names come from the board, and must stay inside the recording.
bool IsRecordedName(std::string_view name) {
  if (name.starts_with("blobs/")) name.remove_prefix(name.find('/') + 1);
  return !name.empty() && name[0] != '.' && !Contains(name, "/");
}

bool CopyFromBoard(Child& shell, int64_t size, double silence, const Path& path) {
  std::ofstream file(path, std::ios::binary);
  for (std::string piece; size > 0; size -= std::ssize(piece)) {
    piece.resize(std::min<int64_t>(size, 256 << 10));
    if (shell.Read(piece.data(), piece.size(), After(silence)) != Child::Io::kDone) return false;
    file << piece;
  }
  if (!file.flush()) throw ToolError(fmt::format("cannot write {}", path.string()));
  return true;
}

}  // namespace

void FetchRecording(const BoardSettings& board, const std::string& remote, const Path& recording) {
  std::filesystem::create_directories(recording / "blobs");
  BoardScript giving(board, "give_recording " + ShellQuote(remote));
  while (Child* shell = giving.streams()) {
    const std::string line = ReadLine(*shell, After(board.silence)).value_or("");
    if (line == kEndedLine) return;
    int64_t size = 0;
    std::string name;
    std::istringstream(line) >> size >> name;
    if (!IsRecordedName(name) || !CopyFromBoard(*shell, size, board.silence, recording / name)) break;
  }
  throw ToolError(fmt::format("the recording did not come back from board {}, where it is {}: {}", board.name,
                              Printable(remote), LastWords(giving.Finish().errors)));
}

std::string InstallRecorder(const Board& board) {
  const BoardSettings& settings = board.settings();
  if (board.arch().starts_with("android"))
    throw ToolError(fmt::format("board {} runs Android, where kcheck cannot capture", settings.name));
  return board.Install({"kcheck-record", "libkcheck-layer.so", "libkcheck-standin.so", "libkcheck-wrapper.so",
                        "libkcheck-auditor.so"});
}

std::string NewRecording(const BoardSettings& board, const std::string& settings_json) {
  return OutputOf(board,
                  AskBoard(board, fmt::format("(cd \"$(from_home {})\") && made=$(new_recording) && "
                                              "printf %s {} >\"$made/settings.json\" && printf %s \"$made\"",
                                              ShellQuote(board.programs), ShellQuote(settings_json))));
}

BoardCapture RecordOnBoard(Board& board, const CaptureRequest& request, const Path& recording) {
  const BoardSettings& settings = board.settings();
  const std::string recorder = InstallRecorder(board);
  const std::string remote = NewRecording(settings, request.settings_json);

  std::vector<std::string> words;
  for (const std::string& name : request.stand_ins) words.insert(words.end(), {"--stand-in", name});
  words.insert(words.end(), {remote, "--"});
  const ShellAnswer ending = WatchProgram(
      settings, fmt::format("cd \"$(from_home {})\" || {{ echo ended; exit 3; }}\nwatch_program{}{}{}",
                            ShellQuote(settings.programs), board.Invocation(recorder), QuoteWords(words),
                            QuoteWords(request.program)));
  BoardCapture run{ending.status.value_or(0)};
  if (ending.status) {
    fmt::print(stderr, "{}", Printable(ending.errors));
  } else {
    // The launch that took the board down is the one to have, and the recording may outlive a reset.
    const Examination examination = board.Examine();
    run.trouble = fmt::format("board {} was lost while the program ran: {}", settings.name,
                              examination.was_sick ? examination.story : "the link dropped");
    for (const std::string& line : examination.kernel_log) fmt::print(stderr, "kernel log: {}\n", line);
    if (!examination.usable) return run;
  }
  FetchRecording(settings, remote, recording);
  AskBoard(settings, "rm -rf " + ShellQuote(remote));
  return run;
}

}  // namespace kcheck
