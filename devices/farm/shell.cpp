#include "devices/farm/shell.h"

#include <fmt/core.h>

#include <csignal>

#include "core/error.h"
#include "core/text.h"

namespace kcheck {
namespace {

// Login scripts may print before the first. The second stands in for an exit status, which a link would mix
// up with its own.
constexpr std::string_view kShellReady = "kcheck-ready";
constexpr std::string_view kShellStatus = "\nkcheck-status ";
constexpr size_t kUploadPiece = 256 << 10;

bool AwaitReady(Child& shell, Deadline deadline) {
  while (const std::optional<std::string> line = ReadLine(shell, deadline)) {
    if (line->ends_with(kShellReady)) return true;
    if (Clock::now() > deadline) break;
  }
  return false;
}

void Upload(Child& shell, std::string_view input, double silence) {
  for (size_t at = 0; at < input.size(); at += kUploadPiece) {
    if (shell.Write(input.substr(at, kUploadPiece), After(silence)) != Child::Io::kDone) break;
  }
  shell.CloseInput();
}

}  // namespace

Exit ExitOfShellStatus(int status) {
  return status > 128 && status <= 128 + SIGSYS ? Exit{.signal = status - 128} : Exit{.code = status};
}

std::string QuoteWords(const std::vector<std::string>& words) {
  return words.empty() ? "" : " " + ShellLine(words);
}

std::string Exports(const std::map<std::string, std::string>& environment) {
  std::string text;
  for (const auto& [name, value] : environment)
    text += fmt::format("export {}={}\n", name, ShellQuote(value));
  return text;
}

Command ShellCommand(const BoardSettings& board) { return {board.shell, board.host_folder}; }

std::string ShellOpening(const BoardSettings& board, std::string_view script) {
  // In braces, the shell reads all of it before it runs any: half a script does nothing, and what follows it
  // is left for the script to read.
  return fmt::format("{{\n{}{}parent={}\n{}\nexit\n}}\n", Exports(board.environment),
                     EmbeddedText(FarmScripts(), "board.sh"), ShellQuote(board.folder), script);
}

BoardScript::BoardScript(const BoardSettings& board, std::string_view script)
    : board_(board), shell_(ShellCommand(board)), login_(After(board.silence)) {
  shell_.Write(ShellOpening(board, fmt::format("echo {0} >&2\necho {0}\n(\n{1}\n)\necho \"{2}$?\"",
                                               kShellReady, script, kShellStatus)),
               login_);
  began_ = AwaitReady(shell_, login_);
}

std::string BoardScript::TakeErrors() {
  std::string errors = shell_.TakeErrors();
  // What the login printed can name the host, and is no part of the answer.
  if (const size_t start = errors.find(kShellReady); start != std::string::npos)
    errors.erase(0, start + kShellReady.size() + 1);
  return errors;
}

ShellAnswer BoardScript::Finish(double seconds) {
  const Exit exit = shell_.Wait(began_ ? After(board_.silence + seconds) : login_);
  ShellAnswer answer{.output = shell_.TakeOutput(), .errors = TakeErrors()};
  const size_t mark = answer.output.rfind(kShellStatus);
  if (began_ && mark != std::string::npos && answer.output.ends_with('\n')) {
    answer.status = std::atoi(answer.output.c_str() + mark + kShellStatus.size());
    answer.output.resize(mark);
  } else if (exit.timed_out) {
    answer.errors = fmt::format("no answer in {} s", board_.silence + (began_ ? seconds : 0));
  } else if (Trim(answer.errors).empty()) {
    answer.errors = fmt::format("{} {}", board_.shell[0], Describe(exit));
  }
  return answer;
}

ShellAnswer AskBoard(const BoardSettings& board, std::string_view script, double seconds,
                     std::optional<std::string_view> input) {
  BoardScript running(board, script);
  if (Child* shell = running.streams(); shell != nullptr && input) Upload(*shell, *input, board.silence);
  return running.Finish(seconds);
}

std::optional<std::string> ReadLine(Child& child, Deadline deadline) {
  std::string line;
  for (char c = 0; line.size() < 64 << 10 && child.Read(&c, 1, deadline) == Child::Io::kDone; line += c) {
    if (c == '\n') return line;
  }
  return std::nullopt;
}

std::string LastWords(std::string_view text) {
  std::vector<std::string> lines;
  for (const std::string_view line : SplitLines(text)) {
    if (!Trim(line).empty()) lines.emplace_back(Trim(line).substr(0, 300));
  }
  if (lines.size() > 3) lines.erase(lines.begin(), lines.end() - 3);
  std::string words = Printable(ReplaceAll(Join(lines, "; "), ".; ", "; "));
  if (words.ends_with('.')) words.pop_back();
  return words;
}

}  // namespace kcheck
