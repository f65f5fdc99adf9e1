#include "devices/farm/board_capture.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <csignal>
#include <fstream>
#include <sstream>
#include <utility>

#include "core/error.h"
#include "core/text.h"
#include "devices/farm/companions.h"

namespace kcheck {
namespace {

// As in board.sh. The first two come amid a program's output, which need not be made of lines.
constexpr std::string_view kAliveMark = "\001kcheck-alive\n";
constexpr std::string_view kEndedMark = "\001kcheck-ended\n";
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

// Passes a program's output on, up to the next mark or line's end. `held` is what may be the start of a mark.
// Gives the mark, if that was it, and nothing where the board is silent or gone.
std::optional<std::string_view> RelayOutput(Child& shell, double silence, std::string& held) {
  for (char c = 0; shell.Read(&c, 1, After(silence)) == Child::Io::kDone;) {
    held += c;
    for (const std::string_view mark : {kAliveMark, kEndedMark}) {
      if (held != mark) continue;
      held.clear();
      return mark;
    }
    while (!kAliveMark.starts_with(held) && !kEndedMark.starts_with(held)) {
      std::fputc(held[0], stdout);
      held.erase(0, 1);
    }
    if (c == '\n') return "";
  }
  return std::nullopt;
}

// The names come from the board, and must stay inside the recording.
bool IsRecordedName(const Path& name) {
  return name.has_filename() && name.is_relative() && std::ranges::count(name, Path("..")) == 0;
}

// `env LD_LIBRARY_PATH=lib PROGRAM` after the recorder would undo its own setting, so the variables go first.
void HoistVariables(Command& command) {
  const auto is_assignment = [](const std::string& word) {
    return Contains(word, "=") && IsIdentifier(word.substr(0, word.find('=')));
  };
  std::vector<std::string>& words = command.argv;
  if (Path(words.at(0)).filename() != "env") return;
  const auto program = std::find_if_not(words.begin() + 1, words.end(), is_assignment);
  if (program == words.end() || program->starts_with('-') || Contains(*program, "=")) return;
  for (auto word = words.begin() + 1; word != program; ++word)
    command.environment[word->substr(0, word->find('='))] = word->substr(word->find('=') + 1);
  words.erase(words.begin(), program);
}

bool CopyFromBoard(Child& shell, int64_t size, double silence, const Path& path) {
  std::filesystem::create_directories(path.parent_path());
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

BoardRecording::BoardRecording(const Board& board, capture::RecorderSettings settings)
    : board_(board.settings()),
      settings_(std::move(settings)),
      recorder_(board.Install(RecorderFiles(board.arch()))),
      folder_(OutputOf(
          board_, AskBoard(board_, fmt::format("(enter_programs {}) && made=$(new_recording) && "
                                               "printf %s {} >\"$made/settings.json\" && printf %s \"$made\"",
                                               ShellQuote(board_.programs),
                                               ShellQuote(capture::SettingsJson(settings_)))))) {}

std::string BoardRecording::Invocation(Command command, const std::vector<std::string>& wrapper) const {
  HoistVariables(command);
  for (const auto& [name, value] : settings_.environment) command.environment[name] = value;
  std::vector<std::string> words = wrapper;
  words.push_back(recorder_);
  for (const std::string& name : settings_.stand_ins) words.insert(words.end(), {"--stand-in", name});
  words.insert(words.end(), {folder_, "--"});
  command.argv.insert(command.argv.begin(), words.begin(), words.end());
  return PlainInvocation(command);
}

void BoardRecording::BringHome(const Path& recording) const {
  std::filesystem::create_directories(recording / "blobs");
  BoardScript giving(board_, "give_recording " + ShellQuote(folder_));
  while (Child* shell = giving.streams()) {
    const std::string line = ReadLine(*shell, After(board_.silence)).value_or("");
    if (line == kEndedLine) {
      shell->Write("taken\n", After(board_.silence));
      giving.Finish();
      return;
    }
    int64_t size = 0;
    std::string name;
    std::istringstream fields(line);
    std::getline(fields >> size >> std::ws, name);
    if (!IsRecordedName(name) || !CopyFromBoard(*shell, size, board_.silence, recording / name)) break;
  }
  throw ToolError(fmt::format("the recording did not come back from board {}, where it is {}: {}",
                              board_.name, Printable(folder_), LastWords(giving.Finish().errors)));
}

std::string PlainInvocation(const Command& command) {
  // Through env, so that a knob cannot change a variable of the script. Then through sh, since env would
  // take a program with '=' in its name for one more.
  std::vector<std::string> words = {"env"};
  for (const auto& [name, value] : command.environment) words.push_back(fmt::format("{}={}", name, value));
  words.insert(words.end(), {"sh", "-c", "exec \"$@\"", "sh"});
  return QuoteWords(words) + QuoteWords(command.argv);
}

WatchedAnswer WatchOnBoard(const BoardSettings& board, const std::string& words) {
  const StopRequests requests;
  BoardScript running(board, fmt::format("watch_program {}{}", ShellQuote(board.programs), words));
  std::string held;
  while (Child* shell = running.streams()) {
    const std::optional<std::string_view> mark = RelayOutput(*shell, board.silence, held);
    std::fflush(stdout);
    fmt::print(stderr, "{}", Printable(running.TakeErrors()));
    if (!mark) return {{.errors = "the board fell silent, or its link dropped"}, StopRequests::asked};
    if (mark == kEndedMark) break;
    if (StopRequests::asked) shell->CloseInput();
  }
  ShellAnswer answer = running.Finish();
  if (answer.status) fmt::print(stderr, "{}", Printable(std::exchange(answer.errors, "")));
  return {std::move(answer), StopRequests::asked};
}

BoardCapture RecordOnBoard(Board& board, const std::vector<std::string>& program,
                           const capture::RecorderSettings& settings, const Path& recording) {
  const BoardSettings& given = board.settings();
  const BoardRecording remote(board, settings);
  const ShellAnswer ending = WatchOnBoard(given, remote.Invocation({program}, given.wrapper)).answer;
  BoardCapture run{ending.status.value_or(0)};
  if (!ending.status) {
    // The launch that took the board down is the one to have, and the recording may outlive a reset.
    const Examination examination = board.Examine();
    run.trouble = fmt::format("board {} was lost while the program ran: {}", given.name,
                              examination.was_sick ? examination.story : "the link dropped");
    for (const std::string& line : examination.kernel_log) fmt::print(stderr, "kernel log: {}\n", line);
    if (!examination.usable) return run;
  }
  remote.BringHome(recording);
  return run;
}

std::string_view WhyNothingWasSeen(const Board& board) {
  if (!IsAndroid(board.arch())) return {};
  return "On Android the recorder comes in through LD_LIBRARY_PATH. It misses a library that is opened by "
         "its path, and a program whose script replaces that variable; use -- env LD_LIBRARY_PATH=FOLDER "
         "PROGRAM";
}

}  // namespace kcheck
