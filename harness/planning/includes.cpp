#include "harness/planning/includes.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "core/build_options.h"
#include "core/process.h"
#include "core/source_tokens.h"
#include "core/text.h"
#include "core/version.h"

namespace kcheck {
namespace {

constexpr size_t kDeepestInclude = 64;
constexpr int64_t kDeepestRecursion = 4;
// Of a guarded header, for the branches of an #if. Further copies go only where clang enters it.
constexpr int kMostCopies = 4;
constexpr std::string_view kQuestion = "KCHECK_INCLUDE_AT_";

using Tokens = std::vector<SourceToken>;

bool IsPragmaOnce(const Tokens& parts) {
  return parts.size() == 2 && parts[0].text == "pragma" && parts[1].text == "once";
}

// The macro of `#ifndef G` or `#if !defined(G)`, where that has no other branch and holds all of the text.
std::string GuardOf(const Tokens& tokens) {
  if (tokens.empty() || !tokens[0].is_directive()) return {};
  std::vector<std::string_view> opening;
  for (const SourceToken& part : tokens[0].Parts()) {
    if (part.text != "(" && part.text != ")") opening.push_back(part.text);
  }
  const std::string_view guard = opening.back();
  if (opening != decltype(opening){"ifndef", guard} &&
      opening != decltype(opening){"if", "!", "defined", guard})
    return {};
  int depth = 0;
  for (const SourceToken& token : tokens) {
    const std::string_view word = token.is_directive() ? token.Parts()[0].text : "";
    if ((depth == 0 && &token != tokens.data()) || (depth == 1 && word.starts_with("el"))) return {};
    depth += word.starts_with("if") ? 1 : word == "endif" ? -1 : 0;
  }
  return std::string(guard);
}

struct Header {
  std::string name;  // For #line: it tells nothing of this machine's folders.
  std::string text;
  std::string guard;
  bool guard_is_ours = false;  // It stands for `#pragma once`, which means nothing in a joined text.
};

Header ReadHeader(const Path& file) {
  Header header{SafeFileName(file.stem().string()) + "." + SafeFileName(file.extension().string()),
                ReadTextFile(file)};
  const Tokens tokens = Tokenize(header.text);
  header.guard_is_ours = std::ranges::any_of(
      tokens, [](const SourceToken& token) { return token.is_directive() && IsPragmaOnce(token.Parts()); });
  header.guard = header.guard_is_ours ? fmt::format("KCHECK_ONCE_{:.12}", Hash(header.name + header.text))
                                      : GuardOf(tokens);
  return header;
}

// What clang said that the #include at a site names. A site is a line, and the lines that led to its file.
using Answers = std::map<std::string, std::string>;

// One pass over the source. A site in doubt gets a question for clang, or without `asks` its final form.
class IncludeInliner {
 public:
  IncludeInliner(const std::vector<Path>& folders, std::map<Path, Header>& headers, const Answers& answers,
                 bool asks)
      : folders_(folders), headers_(headers), answers_(answers), asks_(asks) {}

  std::string Inline(const SourceText& source) {
    Add({.name = "kernel.cl", .text = source.text}, source.folder, "", 0);
    return std::move(whole_);
  }
  bool has_doubts() const { return has_doubts_; }

 private:
  struct Site {
    std::string id;
    Path folder;
    int branches = 0;  // The #ifs that are open round it, less the headers' guards.
  };
  struct Copies {
    int count = 0;
    bool unconditional = false;
  };

  void Add(const Header& header, const Path& folder, const std::string& path, int branches) {
    std::string_view text = header.text;
    whole_ += fmt::format("#line 1 \"{}\"\n", header.name);
    branches -= header.guard.empty() || header.guard_is_ours ? 0 : 1;
    bool has_changed = false;
    int64_t line = 1;
    for (const SourceToken& token : Contains(text, "#") ? Tokenize(text) : Tokens()) {
      if (!token.is_directive()) continue;
      const Tokens parts = token.Parts();
      const std::string_view word = parts[0].text;
      branches += word.starts_with("if") ? 1 : word == "endif" ? -1 : 0;
      const bool includes = word == "include" && parts.size() > 1;
      // A #line inside a branch that is not taken does not count, so each later branch needs its own.
      const bool renumbers = has_changed && (word == "else" || word == "elif" || word == "endif");
      if (!includes && !renumbers && !IsPragmaOnce(parts)) continue;

      const std::string_view before(text.data(), token.text.data());
      line += std::count(before.begin(), token.text.end(), '\n');
      whole_.append(before).append(renumbers ? token.text : "").append("\n");
      if (includes) {
        Include({fmt::format("{}_{}", path, line), folder, branches},
                {parts[1].text.data(), token.text.data() + token.text.size()});
      }
      whole_ += fmt::format("#line {} \"{}\"\n", line, header.name);
      has_changed |= includes;
      text.remove_prefix(before.size() + token.text.size());
    }
    whole_.append(text).append(text.ends_with('\n') ? "" : "\n");
  }

  static std::string NameIn(const std::string& spelling) {
    const bool literal = spelling.size() > 2 && (spelling[0] == '"' || spelling[0] == '<');
    return literal ? spelling.substr(1, spelling.find_first_of("\">", 1) - 1) : "";
  }

  std::optional<Path> Find(const std::string& spelling, const Path& own_folder) const {
    std::vector<Path> folders = folders_;
    folders.insert(spelling[0] == '"' ? folders.begin() : folders.end(), own_folder);
    for (const Path& start : folders) {
      std::error_code error;
      Path path = std::filesystem::canonical(start / NameIn(spelling), error);
      if (!error && std::filesystem::is_regular_file(path)) return path;
    }
    return std::nullopt;
  }

  std::string Ask(const Site& site, std::string_view spelling, std::string_view unanswered) {
    has_doubts_ = true;
    return asks_ ? fmt::format("{}{} {}\n", kQuestion, site.id, spelling) : std::string(unanswered);
  }

  void Include(const Site& site, std::string spelling) {
    const auto answer = answers_.find(site.id);
    const bool entered = answer != answers_.end();
    if (NameIn(spelling).empty()) {
      if (!entered) return void(whole_ += Ask(site, spelling, "#include " + spelling + "\n"));
      spelling = answer->second;
    }
    const std::optional<Path> file = NameIn(spelling).empty() ? std::nullopt : Find(spelling, site.folder);
    if (!file) {
      // A driver looks in the working folder, whose files are no part of the case.
      std::error_code ignored;
      whole_ += std::filesystem::is_regular_file(NameIn(spelling), ignored)
                    ? fmt::format("#error {} is neither beside the case nor in an -I folder\n", spelling)
                    : "#include " + spelling + "\n";
      return;
    }
    if (!headers_.contains(*file)) headers_[*file] = ReadHeader(*file);
    const Header& header = headers_.at(*file);
    Copies& copies = copies_[*file];
    const bool is_spare =
        copies.unconditional || copies.count >= kMostCopies || std::ranges::count(open_, *file) > 0;
    if (!header.guard.empty() && is_spare && !entered) {
      whole_ +=
          fmt::format("#ifndef {}\n{}#endif\n", header.guard,
                      Ask(site, "", fmt::format("#error {} is not expected in this branch\n", header.name)));
      return;
    }
    ++copies.count;
    copies.unconditional |= site.branches == 0;
    Enter(*file, header, site);
  }

  void Enter(const Path& file, const Header& header, const Site& site) {
    if (open_.size() == kDeepestInclude || std::ssize(whole_) > kMaxTextFileBytes) {
      throw InputError(fmt::format("with {}, the includes are over {} deep or {} bytes",
                                   file.filename().string(), kDeepestInclude, WithCommas(kMaxTextFileBytes)));
    }
    // A header may end its own recursion with an #if.
    if (std::ranges::count(open_, file) == kDeepestRecursion) {
      whole_ += "#error this file includes itself too deeply\n";
      return;
    }
    if (header.guard_is_ours) whole_ += fmt::format("#ifndef {0}\n#define {0}\n", header.guard);
    open_.push_back(file);
    Add(header, file.parent_path(), site.id, site.branches);
    open_.pop_back();
    if (header.guard_is_ours) whole_ += "#endif\n";
  }

  const std::vector<Path>& folders_;
  std::map<Path, Header>& headers_;
  const Answers& answers_;
  const bool asks_;
  std::string whole_;
  std::map<Path, Copies> copies_;
  std::vector<Path> open_;
  bool has_doubts_ = false;
};

// The first question that the preprocessor comes to, and its answer. Later ones may depend on that file.
std::optional<Answers::value_type> FirstAnswer(const std::string& text, const IncludeSettings& settings) {
  Command command{
      .argv = {FindClang(), "-x", "cl", "-E", "-P", "-w", "-cl-no-stdinc", "-ferror-limit=0", "-"}};
  for (const std::string& option : SplitOptions(settings.options)) {
    if (option.starts_with("-D") || option.starts_with("-U") || option.starts_with("-cl-std=") ||
        option == "-cl-fast-relaxed-math") {
      command.argv.push_back(option);
    }
  }
  // Errors are left for the device's compiler to report.
  const std::string output = RunToEnd(command, Job().timeout, settings.definitions + text).output;
  const size_t start = output.find(kQuestion);
  if (start == std::string::npos) return std::nullopt;
  const std::string_view line = SplitLines(std::string_view(output).substr(start + kQuestion.size())).at(0);
  const size_t blank = std::min(line.find(' '), line.size());
  return Answers::value_type(line.substr(0, blank), Trim(line.substr(blank)));
}

}  // namespace

std::string WithIncludes(const SourceText& source, const IncludeSettings& settings) {
  std::map<Path, Header> headers;
  Answers answers;
  for (bool answered = true; answered;) {
    IncludeInliner asking(settings.folders, headers, answers, true);
    std::string text = asking.Inline(source);
    if (!asking.has_doubts()) return text;
    const auto answer = FirstAnswer(text, settings);
    answered = answer && answers.insert(*answer).second;
  }
  return IncludeInliner(settings.folders, headers, answers, false).Inline(source);
}

}  // namespace kcheck
