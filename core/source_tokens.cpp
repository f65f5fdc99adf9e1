#include "core/source_tokens.h"

#include <algorithm>
#include <cctype>
#include <map>
#include <utility>

#include "core/text.h"

namespace kcheck {
namespace {

// The length of the blank, line splice or comment that `text` starts with; a newline is none of them.
size_t GapLength(std::string_view text) {
  if (text.starts_with("\\\n")) return 2;
  if (text.starts_with("/*")) return std::min(text.find("*/", 2), text.size() - 2) + 2;
  if (text.starts_with("//")) {
    size_t end = text.find('\n');
    while (end != std::string_view::npos && text[end - 1] == '\\') end = text.find('\n', end + 1);
    return std::min(end, text.size());
  }
  return text[0] != '\n' && std::isspace(static_cast<unsigned char>(text[0])) != 0 ? 1 : 0;
}

size_t TokenLength(std::string_view text) {
  size_t length = 0;
  if (text[0] == '"' || text[0] == '\'') {
    for (length = 1; length < text.size() && text[length] != text[0] && text[length] != '\n'; ++length) {
      if (text[length] == '\\') ++length;
    }
    return length < text.size() && text[length] == text[0] ? length + 1 : std::min(length, text.size());
  }
  while (length < text.size() &&
         (std::isalnum(static_cast<unsigned char>(text[length])) != 0 || text[length] == '_')) {
    ++length;
  }
  return std::max<size_t>(length, 1);
}

std::vector<SourceToken> TokensOf(std::string_view text, bool joins_directives) {
  std::vector<SourceToken> tokens;
  bool starts_line = true, in_directive = false;
  while (!text.empty()) {
    size_t length = GapLength(text);
    if (text[0] == '\n') {
      length = 1;
      starts_line = true;
      in_directive = false;
    } else if (length == 0) {
      length = TokenLength(text);
      if (in_directive) {
        tokens.back().text = {tokens.back().text.data(), text.data() + length};
      } else {
        tokens.push_back({text.substr(0, length)});
        in_directive = joins_directives && starts_line && text[0] == '#';
      }
      starts_line = false;
    }
    text.remove_prefix(length);
  }
  return tokens;
}

// One declaration at file scope, as far as it has been read.
struct OpenDeclaration {
  const char* begin = nullptr;
  bool is_kernel = false;
  bool has_body = false;
  std::string_view name;
  const char* parameters_begin = nullptr;
  std::string_view parameters;
};

}  // namespace

std::vector<SourceToken> SourceToken::Parts() const { return TokensOf(text.substr(1), false); }

std::vector<SourceToken> Tokenize(std::string_view source) { return TokensOf(source, true); }

std::vector<KernelDefinition> FindKernels(std::string_view source) {
  std::vector<KernelDefinition> kernels;
  OpenDeclaration open;
  int depth = 0;
  std::string_view previous;
  for (const SourceToken& token : Tokenize(source)) {
    const std::string_view text = token.text;
    if (token.is_directive()) continue;
    if (depth > 0 && open.is_kernel && (text == "kernel" || text == "__kernel") && !open.name.empty()) {
      // A kernel that leaves a bracket open ends where the next begins.
      kernels.push_back({std::string(open.name), {open.begin, text.data()}, open.parameters});
      open = {};
      depth = 0;
    }
    if (open.begin == nullptr) open.begin = text.data();
    if (depth == 0) {
      open.is_kernel |= text == "kernel" || text == "__kernel";
      open.has_body |= text == "{";
      if (text == "(" && IsIdentifier(previous) && !previous.starts_with("__attribute")) {
        open.name = previous;
        open.parameters_begin = text.data() + 1;
      }
    }
    if (text == "(" || text == "{") ++depth;
    if (text == ")" || text == "}") depth = std::max(0, depth - 1);
    if (depth == 0 && text == ")" && open.parameters_begin != nullptr) {
      open.parameters = {std::exchange(open.parameters_begin, nullptr), text.data()};
    }
    if (depth == 0 && (text == ";" || text == "}")) {
      if (open.is_kernel && open.has_body && !open.name.empty()) {
        kernels.push_back({std::string(open.name), {open.begin, text.data() + 1}, open.parameters});
      }
      open = {};
    }
    previous = text;
  }
  if (open.is_kernel && open.has_body && !open.name.empty()) {
    kernels.push_back({std::string(open.name), {open.begin, source.data() + source.size()}, open.parameters});
  }
  return kernels;
}

bool CallsPrintf(std::string_view source) {
  const auto names_it = [](const SourceToken& token) {
    return token.is_directive() ? token.text.find("printf") != std::string_view::npos
                                : token.text == "printf";
  };
  return source.find("printf") != std::string_view::npos && std::ranges::any_of(Tokenize(source), names_it);
}

std::string IsolateKernels(std::string_view source, std::vector<std::string_view> names) {
  std::multimap<std::string, std::string_view, std::less<>> unused;
  for (const KernelDefinition& kernel : FindKernels(source)) unused.emplace(kernel.name, kernel.text);
  // A kernel may call another.
  for (std::vector<std::string_view> used = std::move(names); !used.empty();) {
    const auto [first, last] = unused.equal_range(used.back());
    used.pop_back();
    for (auto kernel = first; kernel != last; ++kernel) {
      for (const SourceToken& token : Tokenize(kernel->second)) used.push_back(token.text);
    }
    unused.erase(first, last);
  }

  std::string isolated(source);
  for (const auto& [other, text] : unused) {
    for (const SourceToken& token : Tokenize(text)) {
      // A pragma goes with the code that it is about: `#pragma unroll` before no loop is an error.
      const bool pragma = token.is_directive() && Trim(token.text.substr(1)).starts_with("pragma");
      if (token.is_directive() && (!pragma || Contains(token.text, "EXTENSION"))) continue;
      const auto begin = isolated.begin() + (token.text.data() - source.data());
      std::replace_if(
          begin, begin + std::ssize(token.text), [](char c) { return c != '\n'; }, ' ');
    }
  }
  return isolated;
}

}  // namespace kcheck
