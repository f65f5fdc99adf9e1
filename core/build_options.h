// The options of clBuildProgram, as words. It needs no library, since the recorder uses it on boards.
#pragma once

#include <cctype>
#include <string>
#include <string_view>
#include <vector>

namespace kcheck {

// Split at blanks outside double quotes, which stay. `-D X`, `-U X` and `-I X` become one word each.
inline std::vector<std::string> OptionsAsWritten(std::string_view options) {
  std::vector<std::string> words(1);
  bool quoted = false;
  for (const char c : options) {
    quoted = quoted != (c == '"');
    const std::string& last = words.back();
    if (quoted || std::isspace(static_cast<unsigned char>(c)) == 0) {
      words.back() += c;
    } else if (!last.empty() && last != "-D" && last != "-U" && last != "-I") {
      words.emplace_back();
    }
  }
  if (words.back().empty()) words.pop_back();
  return words;
}

// As a compiler's command line has it: quotes only group, unless a backslash comes first.
inline std::string Unquoted(std::string_view word) {
  std::string plain;
  for (size_t i = 0; i < word.size(); ++i) {
    if (word.substr(i, 2) == "\\\"") {
      plain += word[++i];
    } else if (word[i] != '"') {
      plain += word[i];
    }
  }
  return plain;
}

inline std::vector<std::string> SplitOptions(std::string_view options) {
  std::vector<std::string> words = OptionsAsWritten(options);
  for (std::string& word : words) word = Unquoted(word);
  return words;
}

// Takes the -I folders out of `options`.
inline std::vector<std::string> TakeIncludeFolders(std::string& options) {
  std::vector<std::string> folders;
  std::string kept;
  for (const std::string& word : OptionsAsWritten(options)) {
    if (word.starts_with("-I")) {
      folders.push_back(Unquoted(word.substr(2)));
    } else {
      kept.append(kept.empty() ? "" : " ").append(word);
    }
  }
  options = kept;
  return folders;
}

}  // namespace kcheck
