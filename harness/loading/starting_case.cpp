#include "harness/loading/starting_case.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>

#include "core/job.h"
#include "core/source_tokens.h"
#include "core/text.h"
#include "harness/loading/yaml.h"

namespace kcheck {
namespace {

using WordList = std::vector<std::string_view>;
// What each one-line typedef and object-like macro stands for.
using Aliases = std::map<std::string_view, WordList>;

WordList WordsOf(const std::vector<SourceToken>& tokens) {
  WordList words(tokens.size());
  std::transform(tokens.begin(), tokens.end(), words.begin(),
                 [](const SourceToken& token) { return token.text; });
  return words;
}

Aliases AliasesIn(const std::vector<SourceToken>& tokens) {
  Aliases aliases;
  const WordList words = WordsOf(tokens);
  for (auto word = words.begin(); word != words.end(); ++word) {
    if (const SourceToken token{*word}; token.is_directive()) {
      const WordList parts = WordsOf(token.Parts());
      if (parts.size() > 2 && parts[0] == "define")
        aliases.emplace(parts[1], WordList(parts.begin() + 2, parts.end()));
    } else if (*word == "typedef") {
      const auto end = std::find(word, words.end(), ";");
      if (end - word > 2 && std::find(word, end, "{") == end)
        aliases.emplace(*(end - 1), WordList(word + 1, end - 1));
    }
  }
  return aliases;
}

struct Parameter {
  std::string name;
  std::set<std::string, std::less<>> words;  // Without leading underscores, and with aliases followed.

  bool Has(std::string_view word) const { return words.contains(word); }
};

void AddTypeWord(std::string_view word, const Aliases& aliases, Parameter& parameter) {
  const bool is_new = parameter.words.emplace(word.substr(word.starts_with("__") ? 2 : 0)).second;
  if (const auto alias = aliases.find(word); is_new && alias != aliases.end()) {
    for (const std::string_view part : alias->second) AddTypeWord(part, aliases, parameter);
  }
}

std::vector<Parameter> ParametersOf(const KernelDefinition& kernel, const Aliases& aliases) {
  std::vector<Parameter> parameters(1);
  for (const SourceToken& token : Tokenize(kernel.parameters)) {
    if (token.text == ",") {
      parameters.emplace_back();
    } else if (!token.is_directive()) {
      AddTypeWord(token.text, aliases, parameters.back());
      if (IsIdentifier(token.text) && !parameters.back().Has("[")) parameters.back().name = token.text;
    }
  }
  std::erase_if(parameters, [](const Parameter& parameter) { return parameter.words.size() < 2; });
  return parameters;
}

// "uint", "float4"; empty where it is none of OpenCL's numeric types.
std::string NumericType(const Parameter& parameter) {
  // In the order of the types, so that `short int` is a short.
  for (const std::string_view type :
       {"char", "uchar", "short", "ushort", "long", "ulong", "int", "uint", "half", "float", "double"}) {
    for (const std::string_view lanes : {"", "2", "3", "4", "8", "16"}) {
      const std::string name = fmt::format("{}{}", type, lanes);
      if (parameter.Has(name)) return parameter.Has("unsigned") ? "u" + name : name;
    }
  }
  return parameter.Has("unsigned") ? "uint" : "";
}

// Frameworks do not mark inputs const, so the body is asked too.
Role GuessRole(const Parameter& parameter, const WordList& body) {
  if (parameter.Has("const") || parameter.Has("constant")) return Role::kIn;
  bool written = false, read = false;
  for (auto at = std::find(body.begin(), body.end(), "{");
       (at = std::find(at, body.end(), parameter.name)) != body.end();) {
    const bool indexed = ++at != body.end() && *at == "[";
    auto after = at;
    for (int depth = 0; indexed && after != body.end() && (depth += (*after == "[") - (*after == "]")) > 0;)
      ++after;
    // A pointer that is handed on may be either.
    if (!indexed || body.end() - after < 3) return Role::kInout;
    const bool assigns = after[1] == "=" && after[2] != "=",
               updates = Contains("+-*/|&^", after[1]) && (after[2] == "=" || after[2] == after[1]);
    written |= assigns || updates;
    read |= !assigns;
  }
  return !written ? Role::kIn : read ? Role::kInout : Role::kOut;
}

std::string ArgumentLine(const Parameter& parameter, const WordList& body) {
  const std::string name = parameter.name, known_type = NumericType(parameter);
  const std::string type = known_type.empty() ? "float" : known_type,
                    remark = known_type.empty() ? "  # check the type" : "";
  if (parameter.Has("sampler_t")) return fmt::format("{{sampler: {}}}", name);
  if (parameter.Has("image2d_t") || parameter.Has("image3d_t")) {
    return fmt::format("{{{}: {}, shape: [{}64, 64, 4], image: true}}",
                       parameter.Has("write_only") ? "out" : "in", name,
                       parameter.Has("image3d_t") ? "4, " : "");
  }
  if (parameter.Has("local"))
    return fmt::format("{{local: {}, type: {}, shape: [WG]}}{}", name, type, remark);
  if (parameter.Has("*") || parameter.Has("[")) {
    return fmt::format("{{{}: {}, type: {}, shape: [N]}}{}", Name(GuessRole(parameter, body)), name, type,
                       remark);
  }
  const size_t digits = type.find_first_of("0123456789");
  if (digits != std::string::npos) {
    return fmt::format("{{scalar: {}, type: {}, value: [{}]}}", name, type,
                       Join(std::vector<std::string>(std::stoi(type.substr(digits)), "1"), ", "));
  }
  const ElementType element = FromName<ElementType>(type).value_or(ElementType::kFloat);
  return fmt::format("{{scalar: {}, type: {}, value: {}}}{}", name, type,
                     IsFloat(element) || SizeOf(element) == 1 ? "1" : "N", remark);
}

}  // namespace

std::string StartingCase(std::string_view source, std::string_view source_path) {
  const std::vector<SourceToken> tokens = Tokenize(source);
  const WordList words = WordsOf(tokens);
  const Aliases aliases = AliasesIn(tokens);
  // Params and knobs become macros, so they must not take a name that the source has.
  const auto unused = [&](std::string name) {
    while (aliases.contains(name) || std::find(words.begin(), words.end(), name) != words.end()) name += "_";
    return name;
  };
  const std::string size = unused("N"), group = unused("WG");

  std::string tests;
  std::set<std::string> seen;
  for (const KernelDefinition& kernel : FindKernels(source)) {
    if (!seen.insert(kernel.name).second) continue;
    const WordList body = WordsOf(Tokenize(kernel.text));
    std::string args;
    for (const Parameter& parameter : ParametersOf(kernel, aliases))
      args += "\n      - " + ArgumentLine(parameter, body);
    args = ReplaceAll(args, "[N]", fmt::format("[{}]", size));
    args = ReplaceAll(args, "value: N}", fmt::format("value: {}}}", size));
    args = ReplaceAll(args, "[WG]", fmt::format("[{}]", group));
    tests += fmt::format(
        "  - name: {0}\n    source: {1}\n    kernel: {0}\n    params: {{{2}: 1024}}\n    knobs: {{{3}: "
        "[64]}}\n"
        "    global: [{2}]\n    local: [{3}]\n    args:{4}\n"
        "    # reference: {{op: relu}}  # without one, the numbers are not checked\n",
        kernel.name, QuoteYaml(source_path), size, group, args.empty() ? " []" : args);
  }
  if (tests.empty()) throw InputError("no kernel is spelt out in this source");
  return "# Sizes and roles are guesses: correct them before you trust a verdict.\ntests:\n" + tests;
}

}  // namespace kcheck
