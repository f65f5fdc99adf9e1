// Values of a case file that refer to something: expressions, ${NAME} templates and paths.
#include <fmt/core.h>

#include <algorithm>

#include "core/text.h"
#include "harness/loading/case_keys.h"
#include "harness/loading/case_reader.h"

namespace kcheck {
namespace {

// A built-in operator has knobs that the case need not list.
bool KnowsEveryKnob(const Test& test) { return !IsBuiltIn(test); }

bool IsListedKnob(const std::string& name, const Test& test) {
  const auto& knobs = test.space.knobs;
  return std::any_of(knobs.begin(), knobs.end(), [&](const Knob& knob) { return knob.name == name; });
}

Bindings NamesInScope(const Test& test) { return test.space.Bind(Schedule(test.space.knobs.size(), 0)); }

// A param such as `N: 1 << 20` is text until an expression needs it as a number.
void SettleArithmetic(Value& param, Bindings& params, int depth) {
  const auto* text = std::get_if<std::string>(&param);
  if (text == nullptr || depth > 8 || Contains(*text, ".")) return;
  try {
    const Expression expression(*text, {});
    const std::vector<std::string> names = expression.Names();
    // As a macro, 1e3 is a float, and must stay one.
    if (names.empty() && Contains(Lowercase(*text), "e") && !Contains(Lowercase(*text), "0x")) return;
    for (const std::string& name : names) {
      const auto found = params.find(name);
      if (found == params.end() || &found->second == &param) return;
      SettleArithmetic(found->second, params, depth + 1);
      if (!std::holds_alternative<int64_t>(found->second)) return;
    }
    param = expression.Evaluate(params);
  } catch (const InputError&) {
    // It is plain text, which expressions may still compare.
  }
}

}  // namespace

std::string KindOf(const Yaml& map, std::string_view what, const std::vector<std::string>& kinds,
                   const std::vector<std::string>& other_keys) {
  std::string kind;
  for (const Yaml::Entry& entry : map.Entries()) {
    if (std::find(kinds.begin(), kinds.end(), entry.key) == kinds.end()) continue;
    if (!kind.empty()) {
      throw InputError(entry.where, fmt::format("{} cannot have both '{}' and '{}'", what, kind, entry.key));
    }
    kind = entry.key;
  }
  if (!kind.empty()) return kind;
  map.AllowKeys(case_keys::Union({kinds, other_keys}));
  map.Fail(fmt::format("{} needs one of {}", what, Join(kinds, ", ")));
}

Expression ReadExpression(const Yaml& value, Test& test) {
  if (!value.IsScalar()) value.FailAsNot("a whole number or an expression");
  const auto integer = value.TryInteger();
  // An expression cannot spell the least int64_t.
  if (integer == INT64_MIN) return Expression(*integer);
  Expression expression(integer ? std::to_string(*integer) : value.Text(), value.where());
  for (const std::string& name : expression.Names()) {
    if (const auto param = test.space.params.find(name); param != test.space.params.end()) {
      SettleArithmetic(param->second, test.space.params, 0);
    } else if (KnowsEveryKnob(test) && !IsListedKnob(name, test)) {
      std::vector<std::string> known;
      for (const auto& binding : NamesInScope(test)) known.push_back(binding.first);
      value.Fail(UnknownName("param or knob", name, known));
    }
  }
  ConstantOf(expression, test);
  return expression;
}

std::vector<Expression> ReadExpressions(const Yaml& list, Test& test) {
  std::vector<Expression> expressions;
  for (const Yaml& item : list.Items()) expressions.push_back(ReadExpression(item, test));
  return expressions;
}

std::optional<int64_t> ConstantOf(const Expression& expression, const Test& test) {
  for (const std::string& name : expression.Names()) {
    if (!test.space.params.contains(name)) return std::nullopt;
  }
  return expression.Evaluate(test.space.params);
}

std::optional<double> RealOf(const Yaml& value, const Test& test) {
  if (!value.IsScalar()) return std::nullopt;
  const auto param = test.space.params.find(value.Text());
  if (param == test.space.params.end()) return value.TryReal();
  return Yaml::Parse(QuoteYaml(ToString(param->second)), value.where().file).TryReal();
}

std::string ReadTemplate(const Yaml& value, const Test& test, const Bindings& more_names) {
  if (Contains(value.Text(), {"\0", 1})) value.Fail("this text cannot hold a NUL character");
  if (KnowsEveryKnob(test) && Contains(value.Text(), "${")) {
    Bindings names = NamesInScope(test);
    names.insert(more_names.begin(), more_names.end());
    At(value.where(), [&] { return Substitute(value.Text(), names); });
  }
  return value.Text();
}

std::vector<std::string> ReadArgv(const Yaml& list, const Test& test, const Bindings& more_names) {
  if (!list.IsList()) list.FailAsNot("a list such as [program, argument], since no shell runs it");
  std::vector<std::string> argv;
  for (const Yaml& word : list.Items()) argv.push_back(ReadTemplate(word, test, more_names));
  if (argv.empty() || argv[0].empty()) list.Fail("the command names no program");
  return argv;
}

Path ReadExistingFile(const Yaml& value, const Path& folder) {
  Path path = folder / value.Text();
  std::error_code error;
  if (std::filesystem::is_regular_file(path, error)) return path;
  value.Fail(fmt::format("cannot read '{:.200}': {}{}", value.Text(),
                         error ? error.message() : "it is not a file",
                         Contains(value.Text(), "\\") ? " (separate folders with '/')"
                         : error                      ? " (paths start at the case file's folder)"
                                                      : ""));
}

SourceText ReadSource(const Yaml& map, const Path& folder) {
  const auto code = map.Find("code");
  const Yaml value = code ? *code : map.Get("source");
  SourceText source{value.where(), value.Text(), folder};
  if (!code) {
    if (Contains(value.Text(), "\n")) value.Fail("'source' names a file; put inline source under 'code'");
    const Path path = ReadExistingFile(value, folder);
    source.text = At(value.where(), [&] { return ReadTextFile(path); });
    source.folder = path.parent_path();
    source.file = path;
  }
  if (Trim(source.text).empty()) value.Fail("the source is empty");
  if (Contains(source.text, {"\0", 1})) value.Fail("the source is not text, or is UTF-16; save it as UTF-8");
  return source;
}

}  // namespace kcheck
