#include "harness/planning/file_scope.h"

#include <algorithm>
#include <map>
#include <vector>

#include "core/source_tokens.h"
#include "core/text.h"

namespace kcheck {
namespace {

using Words = std::set<std::string_view>;

bool IsAnyOf(std::string_view word, std::initializer_list<std::string_view> choices) {
  return std::find(choices.begin(), choices.end(), word) != choices.end();
}

int NestingChange(std::string_view text) {
  return IsAnyOf(text, {"(", "[", "{"}) ? 1 : IsAnyOf(text, {")", "]", "}"}) ? -1 : 0;
}

bool IsLoopHint(std::string_view word) { return IsAnyOf(word, {"unroll", "nounroll"}); }

// Each step returns false to give up.
class ScopeScanner {
 public:
  std::optional<FileScope> Scan(std::string_view source) {
    // A splice inside a word would hide the word.
    const std::string spliced = ReplaceAll(source, "\\\n", "");
    if (Contains(spliced, "__COUNTER__") || Contains(spliced, "_kcheck") || spliced.ends_with('\\'))
      return std::nullopt;
    for (const SourceToken& token : Tokenize(spliced)) {
      if (!(token.is_directive() ? TakeDirective(token.Parts()) : TakeCode(token.text))) return std::nullopt;
    }
    if (depth_ != 0 || !depths_at_if_.empty() || !PragmasAreLoopHints(code_) || !FindNames())
      return std::nullopt;
    const auto is_fragile = [&](const std::string& name) {
      return fragile_.contains(name) || scope_.macros.contains(name);
    };
    if (std::any_of(scope_.names.begin(), scope_.names.end(), is_fragile)) return std::nullopt;
    return std::move(scope_);
  }

 private:
  bool TakeCode(std::string_view text) {
    code_.push_back(text);
    depth_ += NestingChange(text);
    return depth_ >= 0;
  }

  bool TakeDirective(const std::vector<SourceToken>& tokens) {
    std::vector<std::string_view> parts(tokens.size());
    std::transform(tokens.begin(), tokens.end(), parts.begin(),
                   [](const SourceToken& token) { return token.text; });
    const std::string_view word = parts[0];
    if (IsAnyOf(word, {"if", "ifdef", "ifndef", "elif"})) fragile_.insert(parts.begin(), parts.end());
    if (IsAnyOf(word, {"if", "ifdef", "ifndef"})) {
      depths_at_if_.push_back(depth_);
      return true;
    }
    if (IsAnyOf(word, {"elif", "else", "endif"})) {
      if (depths_at_if_.empty() || depths_at_if_.back() != depth_) return false;
      if (word == "endif") depths_at_if_.pop_back();
      return true;
    }
    if (IsAnyOf(word, {"line", "error", "warning"})) return true;
    if (parts.size() < 2) return false;
    if (word == "pragma") {
      if (parts.size() != 6 || parts[2] != "EXTENSION") return IsLoopHint(parts[1]);
      scope_.extensions.emplace(parts[3]);
      return parts[5] == "enable";
    }
    return IsAnyOf(word, {"define", "undef"}) && TakeMacro(parts[1], {parts.begin() + 2, parts.end()});
  }

  bool TakeMacro(std::string_view name, const std::vector<std::string_view>& body) {
    scope_.macros.emplace(name);
    bodies_[name].insert(body.begin(), body.end());
    int nesting = 0;
    for (const std::string_view text : body) {
      nesting += NestingChange(text);
      if (nesting < 0) return false;
      scope_.macros_make_kernels |= IsAnyOf(text, {"kernel", "__kernel"});
      if (text.starts_with("__attribute")) fragile_.insert(body.begin(), body.end());
    }
    return nesting == 0 && PragmasAreLoopHints(body);
  }

  static bool PragmasAreLoopHints(const std::vector<std::string_view>& words) {
    for (size_t i = 0; i < words.size(); ++i) {
      if (words[i] == "_Pragma" && !(i + 2 < words.size() && words[i + 2].starts_with("\"unroll")))
        return false;
    }
    return true;
  }

  bool MacroCanDeclare(std::string_view name, Words& seen) const {
    const auto macro = bodies_.find(name);
    if (macro == bodies_.end() || !seen.insert(name).second) return false;
    return std::any_of(macro->second.begin(), macro->second.end(), [&](std::string_view word) {
      return IsAnyOf(word, {";", "{", "=", "struct", "union", "enum"}) || MacroCanDeclare(word, seen);
    });
  }

  // The index of the bracket that closes the one at `open`.
  size_t Closing(size_t open) const {
    size_t at = open;
    for (int nesting = NestingChange(code_[at]); nesting > 0;) nesting += NestingChange(code_[++at]);
    return at;
  }

  // Attribute names must keep their spelling; without the attributes, declarations are plain to read.
  void DropAttributes() {
    std::vector<std::string_view> plain;
    for (size_t i = 0; i < code_.size(); ++i) {
      if (code_[i].starts_with("__attribute") && i + 1 < code_.size() && code_[i + 1] == "(") {
        const size_t end = Closing(i + 1);
        for (; i < end; ++i) fragile_.insert(code_[i]);
      } else {
        plain.push_back(code_[i]);
      }
    }
    code_ = std::move(plain);
  }

  bool FindNames() {
    DropAttributes();
    bool in_initializer = false;
    for (size_t i = 0; i < code_.size(); ++i) {
      const std::string_view text = code_[i], next = i + 1 < code_.size() ? code_[i + 1] : ";";
      const bool is_function_body = text == "{" && i > 0 && code_[i - 1] == ")" && !in_initializer;
      if (IsAnyOf(text, {"=", ",", ";"})) in_initializer = text == "=";
      if (is_function_body) {
        i = Closing(i);
      } else if (NestingChange(text) > 0) {
        // `float (*row)[4]` declares a name inside brackets.
        const bool opens_parameters = i > 0 && scope_.names.contains(code_[i - 1]) && next != "*";
        if (text == "(" && !in_initializer && !opens_parameters) return false;
        const size_t end = Closing(i);
        for (size_t inner = i + 1; inner < end; ++inner) {
          if (!TakeTypeNames(inner)) return false;
        }
        i = end;
      } else if (!TakeTypeNames(i)) {
        return false;
      } else if (!in_initializer && IsIdentifier(text) && !IsAnyOf(text, {"struct", "union", "enum"}) &&
                 IsAnyOf(next, {"(", "[", "=", ";", ",", "{"})) {
        scope_.names.emplace(text);
      }
    }
    return true;
  }

  // Tags and enumerators reach file scope from inside a struct too.
  bool TakeTypeNames(size_t at) {
    if (Words seen; MacroCanDeclare(code_[at], seen)) return false;
    if (!IsAnyOf(code_[at], {"struct", "union", "enum"}) || at + 2 >= code_.size()) return true;
    size_t open = at + 1;
    if (IsIdentifier(code_[open])) scope_.names.emplace(code_[open++]);
    if (code_[at] != "enum" || code_[open] != "{") return true;
    for (size_t i = open + 1, end = Closing(open); i < end; i = Closing(i) + 1) {
      if (code_[i - 1] == "{" || code_[i - 1] == ",") scope_.names.emplace(code_[i]);
    }
    return true;
  }

  FileScope scope_;
  std::vector<std::string_view> code_;
  std::map<std::string_view, Words> bodies_;
  Words fragile_;  // Words whose meaning would change if they became macros.
  int depth_ = 0;
  std::vector<int> depths_at_if_;
};

}  // namespace

std::optional<FileScope> ScanFileScope(std::string_view source) { return ScopeScanner().Scan(source); }

}  // namespace kcheck
