#include "harness/running/planning/whole_source.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/source_tokens.h"
#include "core/text.h"

namespace kcheck {
namespace {

constexpr size_t kDeepestInclude = 64;
constexpr int64_t kDeepestRecursion = 4;

class IncludeInliner {
 public:
  IncludeInliner(std::vector<Path> folders, const Bindings& macros)
      : folders_(std::move(folders)), macros_(macros) {}

  // Appends `text`, whose lines the compiler is to count under `name`.
  void Add(std::string_view text, const std::string& name, const Path& folder, std::string& whole) {
    whole += fmt::format("#line 1 \"{}\"\n", name);
    bool has_inlined = false;
    int64_t line = 1;
    for (const SourceToken& token : Contains(text, "#") ? Tokenize(text) : std::vector<SourceToken>()) {
      if (!token.is_directive()) continue;
      const std::vector<SourceToken> parts = token.Parts();
      const std::string_view word = parts[0].text;
      const std::optional<Path> file = word == "include" ? Find(parts, folder) : std::nullopt;
      // A #line inside a branch that is not taken does not count, so each later branch needs its own.
      const bool renumbers = has_inlined && (word == "else" || word == "elif" || word == "endif");
      if (!file && !renumbers && !IsOnce(parts)) continue;

      const std::string_view before(text.data(), token.text.data());
      line += std::count(before.begin(), token.text.end(), '\n');
      whole.append(before).append(renumbers ? token.text : "").append("\n");
      if (file) Include(*file, whole);
      whole += fmt::format("#line {} \"{}\"\n", line, name);
      has_inlined |= file.has_value();
      text.remove_prefix(before.size() + token.text.size());
    }
    whole.append(text).append(text.ends_with('\n') ? "" : "\n");
  }

 private:
  static bool IsOnce(const std::vector<SourceToken>& parts) {
    return parts.size() == 2 && parts[0].text == "pragma" && parts[1].text == "once";
  }

  // Whether all of it is in one #if with no other branch.
  static bool IsGuarded(const std::vector<SourceToken>& tokens) {
    int depth = 0;
    for (const SourceToken& token : tokens) {
      const std::string_view word = token.is_directive() ? token.Parts()[0].text : "";
      const bool opens = word.starts_with("if");
      if (depth == 0 && !(opens && &token == &tokens.front())) return false;
      if (depth == 1 && word.starts_with("el")) return false;
      depth += opens ? 1 : word == "endif" ? -1 : 0;
    }
    return true;
  }

  std::optional<Path> Find(const std::vector<SourceToken>& parts, const Path& folder) const {
    if (parts.size() < 2) return std::nullopt;
    std::string spelling(parts[1].text.data(), parts.back().text.data() + parts.back().text.size());
    if (const auto macro = macros_.find(spelling); macro != macros_.end()) spelling = ToString(macro->second);
    if (spelling.size() < 3 || (spelling[0] != '"' && spelling[0] != '<')) return std::nullopt;

    std::vector<Path> folders = folders_;
    folders.insert(spelling[0] == '"' ? folders.begin() : folders.end(), folder);
    for (const Path& start : folders) {
      std::error_code error;
      const Path path = std::filesystem::canonical(start / spelling.substr(1, spelling.size() - 2), error);
      if (!error && std::filesystem::is_regular_file(path)) return path;
    }
    return std::nullopt;
  }

  void Include(const Path& file, std::string& whole) {
    if (open_.size() == kDeepestInclude || std::ssize(whole) > kMaxTextFileBytes) {
      throw InputError(fmt::format("with {}, the includes are over {} deep or {} bytes",
                                   file.filename().string(), kDeepestInclude, WithCommas(kMaxTextFileBytes)));
    }
    const std::string text = ReadTextFile(file);
    const std::vector<SourceToken> tokens = Tokenize(text);
    const bool once = std::any_of(tokens.begin(), tokens.end(), [](const SourceToken& token) {
      return token.is_directive() && IsOnce(token.Parts());
    });
    // Inside itself, a guarded header is empty. Any other may end its own recursion with an #if.
    const int64_t depth = std::count(open_.begin(), open_.end(), file);
    if (depth > 0 && (once || IsGuarded(tokens))) return;
    if (depth == kDeepestRecursion) {
      whole += "#error this file includes itself too deeply\n";
      return;
    }
    const std::string name =
        SafeFileName(file.stem().string()) + "." + SafeFileName(file.extension().string());
    if (once)
      whole += fmt::format("#ifndef KCHECK_ONCE_{0:.12}\n#define KCHECK_ONCE_{0:.12}\n", Hash(name + text));
    open_.push_back(file);
    Add(text, name, file.parent_path(), whole);
    open_.pop_back();
    if (once) whole += "#endif\n";
  }

  std::vector<Path> folders_;
  const Bindings& macros_;
  std::vector<Path> open_;
};

// Split at blanks outside double quotes, which stay.
std::vector<std::string> OptionWords(std::string_view options) {
  std::vector<std::string> words;
  bool in_quotes = false;
  for (const std::string& word : SplitWords(options)) {
    if (in_quotes) {
      words.back().append(" ").append(word);
    } else {
      words.push_back(word);
    }
    in_quotes ^= std::count(word.begin(), word.end(), '"') % 2 == 1;
  }
  return words;
}

}  // namespace

WholeSource MakeWhole(const SourceText& source, const Bindings& macros, const std::string& options,
                      const Path& case_folder) {
  std::vector<Path> folders;
  std::vector<std::string> kept;
  const std::vector<std::string> words = OptionWords(options);
  for (size_t i = 0; i < words.size(); ++i) {
    if (words[i].starts_with("-I")) {
      const std::string folder = words[i] == "-I" && i + 1 < words.size() ? words[++i] : words[i].substr(2);
      folders.push_back(case_folder / ReplaceAll(folder, "\"", ""));
    } else {
      kept.push_back(words[i]);
    }
  }
  folders.push_back(case_folder.empty() ? "." : case_folder);

  WholeSource whole{.options = Join(kept, " ")};
  for (const auto& [name, value] : macros) {
    whole.text += fmt::format("#define {} {}\n", name, ReplaceAll(ToString(value), "\n", " "));
  }
  At(source.where,
     [&] { IncludeInliner(folders, macros).Add(source.text, "kernel.cl", source.folder, whole.text); });
  return whole;
}

}  // namespace kcheck
