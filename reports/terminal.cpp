#include "reports/terminal.h"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>

#include "core/process.h"
#include "core/text.h"
#include "reports/details.h"
#include "reports/summary.h"

namespace kcheck {
namespace {

constexpr size_t kShownLogLines = 6;
constexpr size_t kLongestShownLine = 400;

bool IsInteractive(int stream) {
  const char* term = std::getenv("TERM");
  return isatty(stream) != 0 && term != nullptr && std::string_view(term) != "dumb";
}

std::string Label(const Result& result, bool colored) {
  const Verdict& verdict = result.verdict;
  std::string word(Name(verdict.status));
  if (result.standing != Standing::kPlain) word = Name(result.standing);
  const bool is_new =
      result.standing != Standing::kKnown && (verdict.failed() || verdict.status == Status::kError);
  if (is_new || result.standing == Standing::kFixed) {
    for (char& c : word) c = static_cast<char>(std::toupper(c));
  }
  word.resize(6, ' ');
  return colored ? fmt::format("\033[{}m{}\033[0m",
                               is_new                ? "1;31"
                               : verdict.succeeded() ? "32"
                                                     : "33",
                               word)
                 : word;
}

std::vector<std::string> Explanation(const Result& result, bool in_sweep, Depth depth, const Path& out) {
  const Verdict& verdict = result.verdict;
  std::vector<std::string> lines;
  if (result.is_of_bare_source()) lines.push_back("file " + result.case_file);
  if (!in_sweep && !result.knobs.empty()) lines.push_back("schedule " + ToString(result.knobs));
  std::vector<std::string> details = DetailLines(result, depth, out);
  if (!verdict.kernel.empty() && !Contains(verdict.message, verdict.kernel) &&
      !Contains(Join(details, "\n"), "in kernel " + verdict.kernel))
    lines.push_back("kernel " + verdict.kernel);
  std::ranges::move(details, std::back_inserter(lines));
  // For other causes, the log adds nothing to the message.
  if (verdict.cause == Cause::kBuildError || verdict.cause == Cause::kCrash ||
      verdict.status == Status::kError) {
    std::vector<std::string_view> log = SplitLines(verdict.log);
    std::erase_if(log, [&](std::string_view line) { return Contains(verdict.message, Trim(line)); });
    // A compiler says most in its first lines, and a process that dies in its last.
    const size_t shown = std::min(log.size(), kShownLogLines);
    const size_t first = verdict.cause == Cause::kCrash ? log.size() - shown : 0;
    for (size_t i = first; i < first + shown; ++i) lines.push_back("| " + std::string(log[i]));
  } else {
    std::ranges::move(PrintedLines(verdict), std::back_inserter(lines));
  }
  for (std::string& line : DiagnosisLines(result)) lines.push_back(std::move(line));
  if (const std::string dump = "dump  " + (out / result.dump).string();
      !result.dump.empty() && std::ranges::count(lines, "  " + dump) == 0)
    lines.push_back(dump);
  return lines;
}

}  // namespace

Terminal::Terminal(size_t total, Path out, bool beside_program)
    : total_(total),
      out_(std::move(out)),
      beside_program_(beside_program),
      interactive_(!beside_program && IsInteractive(STDOUT_FILENO)),
      colored_(IsInteractive(beside_program ? STDERR_FILENO : STDOUT_FILENO) &&
               std::getenv("NO_COLOR") == nullptr),
      ticker_(&Terminal::Tick, this) {}

Terminal::~Terminal() {
  {
    const std::lock_guard lock(mutex_);
    closing_ = true;
    Print("");
  }
  closed_.notify_all();
  ticker_.join();
}

std::string Terminal::ProgressLine() const {
  const double elapsed = SecondsSince(start_);
  std::string line = fmt::format("{} of {} done", WithCommas(done_), WithCommas(total_));
  if (failed_ > 0) line += fmt::format(", {} failed", WithCommas(failed_));
  line += ", " + Duration(elapsed);
  const size_t timed = done_ - skipped_over_;
  if (timed > 0 && done_ < total_)
    line += fmt::format(", about {} left", Duration(elapsed / timed * (total_ - done_)));
  return line;
}

void Terminal::Tick() {
  if (beside_program_) return;
  std::unique_lock lock(mutex_);
  const std::chrono::milliseconds pause(interactive_ ? 500 : 30000);
  while (!closed_.wait_for(lock, pause, [&] { return closing_; })) {
    shows_progress_ = interactive_;
    Print(interactive_ ? "" : "      " + ProgressLine() + "\n");
  }
}

void Terminal::Print(const std::string& text) {
  const std::string redrawn = shows_progress_ ? "\r\033[K" + text + (closing_ ? "" : ProgressLine()) : text;
  std::FILE* stream = beside_program_ ? stderr : stdout;
  std::fputs(redrawn.c_str(), stream);
  std::fflush(stream);
}

void Terminal::SkipOver() {
  const std::lock_guard lock(mutex_);
  ++done_;
  ++skipped_over_;
}

void Terminal::Say(const std::string& line) {
  const std::lock_guard lock(mutex_);
  Print("      " + Printable(line) + "\n");
}

void Terminal::Show(const Result& result, bool in_sweep) {
  const Verdict& verdict = result.verdict;
  const std::lock_guard lock(mutex_);
  ++done_;
  failed_ += verdict.failed() && result.standing != Standing::kKnown ? 1 : 0;
  // The failure in its dump has the entry, and the closing words count those like it.
  if (!result.dump_of.empty()) return;
  const bool says_more =
      !verdict.message.empty() || !verdict.unchecked_because.empty() || !verdict.printed.empty();
  if (interactive_ && verdict.succeeded() && result.standing == Standing::kPlain && !says_more) return;

  std::string text =
      Label(result, colored_) +
      ReplaceAll(Printable(WithVerdict(
                     (in_sweep ? VariantName(result) : result.test) + " on " + result.device, result)),
                 "\n", " ") +
      "\n";
  const std::string kind = Join({result.case_file, result.test, result.device,
                                 verdict.signature.empty() ? verdict.message : verdict.signature},
                                "\n");
  const bool has_own_dump = !result.dump.empty() && !result.is_program;
  if ((!verdict.succeeded() || !verdict.printed.empty()) &&
      (explained_.insert(kind).second || has_own_dump)) {
    // A profile's own findings come only once the program has ended.
    const bool all_shown =
        beside_program_ && std::ranges::all_of(verdict.findings, [](const Finding& finding) {
          return finding.evidence == Evidence::kObserved;
        });
    const Depth depth = all_shown ? Depth::kBrief : Depth::kFull;
    for (const std::string& line :
         verdict.succeeded() ? PrintedLines(verdict) : Explanation(result, in_sweep, depth, out_)) {
      text += fmt::format("      {:.{}}\n", Printable(line),
                          line.starts_with("| ") ? kLongestShownLine : line.size());
    }
  }
  if (verdict.succeeded()) {
    for (const std::string& line : MemoryLines(verdict)) text += fmt::format("      {}\n", Printable(line));
  }
  Print(text);
}

}  // namespace kcheck
