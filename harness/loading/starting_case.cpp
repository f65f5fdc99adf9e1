#include "harness/loading/starting_case.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>

#include "core/job.h"
#include "core/source_tokens.h"
#include "core/text.h"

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

struct NumericType {
  ElementType element = ElementType::kFloat;
  int64_t lanes = 1;
};

// Nothing where it is none of OpenCL's numeric types.
std::optional<NumericType> NumericTypeOf(const Parameter& parameter) {
  const std::string sign = parameter.Has("unsigned") ? "u" : "";
  // In this order, `short int` is a short.
  for (const std::string type :
       {"char", "uchar", "short", "ushort", "long", "ulong", "int", "uint", "half", "float", "double"}) {
    for (const int lanes : {1, 2, 3, 4, 8, 16}) {
      if (parameter.Has(lanes == 1 ? type : type + std::to_string(lanes)))
        return NumericType{FromName<ElementType>(sign + type).value_or(ElementType::kUint), lanes};
    }
  }
  return sign.empty() ? std::nullopt : std::optional(NumericType{ElementType::kUint});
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

// `size` and `group` name the param and the knob that stand for what is not known.
ArgumentSpec GuessArgument(const Parameter& parameter, const WordList& body, const Expression& size,
                           const Expression& group, CaseEntry& entry) {
  const auto buffer = [&](BufferSpec spec) {
    spec.name = parameter.name;
    entry.test.buffers.push_back(std::move(spec));
    return ArgumentSpec{.argument = BufferArgument(static_cast<int>(entry.test.buffers.size()) - 1)};
  };
  if (parameter.Has("sampler_t"))
    return {.argument = {.kind = Argument::Kind::kSampler, .name = parameter.name}};
  if (parameter.Has("image2d_t") || parameter.Has("image3d_t")) {
    return buffer({.role = parameter.Has("write_only") ? Role::kOut : Role::kIn,
                   .shape = Constants(parameter.Has("image3d_t") ? Shape{4, 64, 64, 4} : Shape{64, 64, 4}),
                   .image = ImageFormat()});
  }
  if (!NumericTypeOf(parameter)) entry.comments.push_back("Check the type of " + parameter.name + ".");
  const auto [element, lanes] = NumericTypeOf(parameter).value_or(NumericType());
  std::vector<Expression> shape = {parameter.Has("local") ? group : size};
  if (lanes > 1) shape.emplace_back(lanes == 3 ? 4 : lanes);
  if (parameter.Has("local")) {
    shape.emplace_back(SizeOf(element));
    return {.argument = {.kind = Argument::Kind::kLocal, .name = parameter.name, .element = element},
            .sizes = shape};
  }
  if (parameter.Has("*") || parameter.Has("["))
    return buffer({.role = GuessRole(parameter, body), .element = element, .shape = shape});
  const bool is_size = lanes == 1 && !IsFloat(element) && SizeOf(element) > 1;
  return {.argument = {.kind = Argument::Kind::kScalar, .name = parameter.name, .element = element},
          .lanes = std::vector<std::variant<Expression, double>>(lanes, is_size ? size : Expression(1))};
}

}  // namespace

std::vector<CaseEntry> StartingCase(std::string_view source, std::string_view source_path) {
  const std::vector<SourceToken> tokens = Tokenize(source);
  const WordList words = WordsOf(tokens);
  const Aliases aliases = AliasesIn(tokens);
  // Params and knobs become macros, so they must not take a name that the source has.
  const auto unused = [&](std::string name) {
    while (aliases.contains(name) || std::find(words.begin(), words.end(), name) != words.end()) name += "_";
    return name;
  };
  const Expression size(unused("N"), {}), group(unused("WG"), {});

  std::vector<CaseEntry> entries;
  std::set<std::string> seen;
  for (const KernelDefinition& kernel : FindKernels(source)) {
    if (!seen.insert(kernel.name).second) continue;
    CaseEntry entry{
        {.name = kernel.name,
         .subject = SourceText{.file = source_path},
         .space = {.knobs = {{group.text(), {int64_t{64}}}}, .params = {{size.text(), int64_t{1024}}}}}};
    LaunchSpec launch{.kernel = kernel.name, .global = {size}, .local = {group}};
    const WordList body = WordsOf(Tokenize(kernel.text));
    for (const Parameter& parameter : ParametersOf(kernel, aliases))
      launch.args.push_back(GuessArgument(parameter, body, size, group, entry));
    entry.test.launches = {std::move(launch)};
    entry.comments.emplace_back("reference: {op: relu}  # without one, the numbers are not checked");
    entries.push_back(std::move(entry));
  }
  if (entries.empty()) throw InputError("no kernel is spelt out in this source");
  return entries;
}

}  // namespace kcheck
