#include "harness/planning/whole_source.h"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>

#include "core/build_options.h"
#include "core/process.h"
#include "core/source_tokens.h"
#include "core/text.h"
#include "core/user_command.h"
#include "core/version.h"

namespace kcheck {
namespace {

constexpr int kDeepestParam = 8;

// Whether it is operands with operators between them: not a type, a list, a statement or a file's name.
bool IsArithmetic(std::string_view text) {
  bool after_operand = false, after_name = false, has_operator = false;
  int depth = 0;
  for (const SourceToken& token : Tokenize(text)) {
    const char first = token.text[0];
    const bool is_word = std::isalnum(static_cast<unsigned char>(first)) != 0 || first == '_';
    if (first == '(' || first == ')') {
      depth += first == '(' ? 1 : -1;
      after_operand = first == ')';
    } else if (depth > 0) {
      continue;
    } else if (is_word || first == '.') {
      const bool joined = token.text.data() != text.data() && token.text.data()[-1] != ' ';
      if ((after_operand && !joined) || (after_name && first == '.')) return false;
      after_name = IsIdentifier(token.text) && !after_operand;
      after_operand = true;
      continue;
    } else if (Contains("+-*/%<>&|^?:!~", {&first, 1}) || (first == '=' && text.find("==") != text.npos) ||
               (first == '=' && !after_operand)) {
      // The sign in 1e-3 is part of the number.
      const bool in_exponent = !after_name && after_operand && Contains("eE", {token.text.data() - 1, 1}) &&
                               !Contains(Lowercase(text), "0x");
      has_operator |= after_operand && !in_exponent;
      after_operand = false;
    } else {
      return false;
    }
    after_name = false;
  }
  return has_operator && after_operand && depth == 0 && !text.starts_with('/');
}

std::optional<int64_t> WholeValue(const Value& value, const Bindings& bindings, int depth) {
  if (const auto* number = std::get_if<int64_t>(&value)) return *number;
  const auto& text = std::get<std::string>(value);
  try {
    const Expression expression(text, {});
    Bindings operands;
    for (const SourceToken& token : Tokenize(text)) {
      // To the compiler 1e3 and 2.0 are floats, 010 is octal, and 'a' is a number.
      const bool decimal = token.text.find_first_not_of("0123456789") == std::string_view::npos &&
                           (token.text.size() == 1 || token.text[0] != '0');
      if (Contains(".'\"0123456789", token.text.substr(0, 1)) && !decimal) return std::nullopt;
    }
    for (const std::string& name : expression.Names()) {
      const auto found = bindings.find(name);
      const auto operand = found != bindings.end() && depth < kDeepestParam
                               ? WholeValue(found->second, bindings, depth + 1)
                               : std::nullopt;
      if (!operand) return std::nullopt;
      operands[name] = *operand;
    }
    return expression.Evaluate(operands);
  } catch (const InputError&) {
    return std::nullopt;
  }
}

// `definitions` come before the source on the device. Throws InputError without a place.
std::string WithIncludes(const SourceText& source, const std::vector<Path>& folders, std::string_view options,
                         const std::string& definitions) {
  std::string text = "#line 1 \"kernel.cl\"\n" + source.text + (source.text.ends_with('\n') ? "" : "\n");
  if (!Contains(definitions + text + std::string(options), "include")) return text;
  Command command{{FindClang(), "--join-includes", std::filesystem::current_path(), "-x", "cl", "-E",
                   "-cl-no-stdinc", "-nostdinc", "-"},
                  source.folder};
  for (const Path& folder : folders)
    command.argv.push_back("-I" + (std::filesystem::current_path() / folder).string());
  command.argv.emplace_back("-I.");
  for (const std::string& option : SplitOptions(options)) {
    if ((option.size() > 2 && (option.starts_with("-D") || option.starts_with("-U"))) ||
        option == "-cl-fast-relaxed-math" || option == "-cl-std=CL1.1" || option == "-cl-std=CL2.0" ||
        option == "-cl-std=CL3.0")
      command.argv.push_back(option);
  }
  const Finished joined = RunToEnd(command, Job().timeout, definitions + text);
  if (!joined.exit.ok() || !joined.output.starts_with(definitions))
    throw ToolError(DescribeFailure("clang's search for included files", joined));
  if (std::ssize(joined.output) > kMaxTextFileBytes)
    throw InputError(fmt::format("with its includes, it is over {} bytes", WithCommas(kMaxTextFileBytes)));
  return WithLineFeeds(std::string_view(joined.output).substr(definitions.size()));
}

}  // namespace

Bindings AsMacros(const Bindings& bindings) {
  Bindings macros = bindings;
  for (auto& [name, value] : macros) {
    const auto* text = std::get_if<std::string>(&value);
    if (text == nullptr) continue;
    const bool arithmetic = IsArithmetic(*text);
    const auto whole = arithmetic || Contains(*text, "(") ? WholeValue(value, bindings, 0) : std::nullopt;
    if (whole) {
      value = *whole;
    } else if (arithmetic && !text->starts_with("-D") && !text->starts_with("-I") &&
               !text->starts_with("-cl-")) {
      value = "(" + *text + ")";
    }
  }
  return macros;
}

WholeSource MakeWhole(const SourceText& source, const Bindings& macros, std::string options,
                      const Path& case_folder, std::string_view device_macros) {
  std::vector<Path> folders;
  for (const std::string& folder : TakeIncludeFolders(options)) folders.push_back(case_folder / folder);
  folders.push_back(case_folder);

  std::string defined;
  for (const auto& [name, value] : macros)
    defined += fmt::format("#define {} {}\n", name, ReplaceAll(ToString(value), "\n", " "));
  const auto join = [&] {
    return WithIncludes(source, folders, options, std::string(device_macros) + defined);
  };
  return {defined + At(source.where, join), std::move(options)};
}

}  // namespace kcheck
