#include "harness/loading/python_expression.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <utility>

#include "core/text.h"

namespace kcheck {
namespace {

constexpr size_t kLongestPythonList = 4096;
constexpr size_t kLongestPythonText = 4096;
constexpr int kDeepestPython = 40;
constexpr int kMostPythonSteps = 1 << 20;

// A fraction of two C expressions, each a single operand; or a list.
struct PythonTerm {
  std::string over = "0";
  std::string under = "1";
  std::string spelling;  // Of a string or a decimal, as a macro is to get it.
  bool is_list = false;
  std::vector<PythonTerm> items;
};

std::optional<int64_t> WholeNumberOf(const std::string& text) {
  const Value value = ParseValue(text);
  const auto* number = std::get_if<int64_t>(&value);
  return number != nullptr ? std::optional(*number) : std::nullopt;
}

// Worked out where it names nothing.
std::string Folded(const std::string& text) {
  if (text.size() > kLongestPythonText) throw InputError("the expression is too long");
  const Expression expression(text, {});
  return expression.Names().empty() ? std::to_string(expression.Evaluate({})) : text;
}

std::string Combined(const std::string& left, std::string_view sign, const std::string& right) {
  if ((sign == "*" || sign == "/") && right == "1") return left;
  if (sign == "*" && left == "1") return right;
  return Folded(fmt::format("({} {} {})", left, sign, right));
}

PythonTerm NotAList(PythonTerm term) {
  if (term.is_list) throw InputError("a list stands where a number is needed");
  return term;
}

std::string Floored(const PythonTerm& term) { return Combined(NotAList(term).over, "/", term.under); }

int64_t ConstantOf(const PythonTerm& term) {
  const auto number = WholeNumberOf(Floored(term));
  if (!number) throw InputError(fmt::format("{} must be a constant here", term.over));
  return *number;
}

PythonTerm ListOf(std::vector<PythonTerm> items) {
  if (items.size() > kLongestPythonList) throw InputError("the list is too long");
  return {.is_list = true, .items = std::move(items)};
}

const std::vector<PythonTerm>& ItemsOf(const PythonTerm& term) {
  if (!term.is_list) throw InputError(fmt::format("{} stands where a list is needed", term.over));
  return term.items;
}

PythonTerm Power(const PythonTerm& base, const PythonTerm& exponent) {
  if (base.over == "2" && base.under == "1") return {Combined("1", "<<", Floored(exponent))};
  const int64_t count = ConstantOf(exponent);
  if (count < 0 || count > 62) throw InputError("an exponent must be from 0 to 62");
  PythonTerm product{"1"};
  for (int64_t i = 0; i < count; ++i)
    product = {Combined(product.over, "*", base.over), Combined(product.under, "*", base.under)};
  return product;
}

// Divisors are taken to be positive, as sizes are.
PythonTerm Applied(const PythonTerm& a, std::string_view sign, const PythonTerm& b) {
  if (sign == "+" && a.is_list) {
    std::vector<PythonTerm> items = a.items;
    items.insert(items.end(), ItemsOf(b).begin(), b.items.end());
    return ListOf(std::move(items));
  }
  const std::string left = Combined(NotAList(a).over, "*", NotAList(b).under);
  const std::string right = Combined(b.over, "*", a.under), under = Combined(a.under, "*", b.under);
  if (sign == "**") return Power(a, b);
  if (sign == "*") return {Combined(a.over, "*", b.over), under};
  if (sign == "/") return {left, right};
  if (sign == "+" || sign == "-" || sign == "%") return {Combined(left, sign, right), under};
  return {Combined(left, sign == "//" ? "/" : sign == "and" ? "&&" : sign == "or" ? "||" : sign, right)};
}

PythonTerm RangeOf(const std::vector<PythonTerm>& arguments) {
  const size_t count = arguments.size();
  const int64_t end = ConstantOf(arguments[count == 1 ? 0 : 1]),
                step = count > 2 ? ConstantOf(arguments[2]) : 1;
  if (step == 0) throw InputError("a range cannot step by 0");
  std::vector<PythonTerm> items;
  for (int64_t at = count == 1 ? 0 : ConstantOf(arguments[0]);
       (step > 0 ? at < end : at > end) && items.size() <= kLongestPythonList;) {
    items.push_back({std::to_string(at)});
    if (__builtin_add_overflow(at, step, &at)) break;
  }
  return ListOf(std::move(items));
}

std::vector<std::string> PythonTokens(std::string_view text) {
  const auto in_word = [](char c) { return std::isalnum(c & 0xff) != 0 || c == '_' || c == '.'; };
  std::vector<std::string> tokens;
  for (size_t at = 0, end = 0; at < text.size(); at = end) {
    end = at + 1;
    if (std::isspace(text[at] & 0xff) != 0) continue;
    if (in_word(text[at])) {
      while (end < text.size() && in_word(text[end])) ++end;
    } else if (text[at] == '\'' || text[at] == '"') {
      end = text.find(text[at], end) + 1;
      if (end == 0) throw InputError("a string is not closed");
    } else if (std::ranges::count(SplitWords("** // == != <= >= << >>"), text.substr(at, 2)) > 0) {
      ++end;
    }
    tokens.emplace_back(text.substr(at, end - at));
  }
  return tokens;
}

class PythonReader {
 public:
  PythonReader(std::string_view text, const PythonLists& lists)
      : tokens_(PythonTokens(text)), lists_(lists) {}

  PythonTerm Whole() {
    PythonTerm term = Choice();
    if (at_ < tokens_.size()) Unexpected();
    return term;
  }

 private:
  [[noreturn]] void Unexpected() const {
    throw InputError(at_ < tokens_.size() ? fmt::format("'{}' is not understood", Printable(tokens_[at_]))
                                          : "it ends too soon");
  }
  std::string Next() const { return at_ < tokens_.size() ? tokens_[at_] : ""; }
  bool Accept(std::string_view token) { return Next() == token && ++at_ > 0; }
  void Expect(std::string_view token) {
    if (!Accept(token)) Unexpected();
  }
  std::string AcceptAny(std::string_view signs) {
    return std::ranges::count(SplitWords(signs), Next()) > 0 ? tokens_[at_++] : "";
  }

  PythonTerm Choice() {
    PythonTerm term = Binary(0);
    if (!Accept("if")) return term;
    const PythonTerm condition = Binary(0);
    Expect("else");
    return {
        Folded(fmt::format("({} ? {} : {})", NotAList(condition).over, Floored(term), Floored(Binary(0))))};
  }

  PythonTerm Binary(size_t level) {
    static constexpr auto kLevels =
        std::to_array<std::string_view>({"or", "and", "", "|", "^", "&", "<< >>", "+ -", "* / // %"});
    if (level == kLevels.size()) return Signed();
    if (kLevels[level].empty()) return Comparison(level + 1);
    PythonTerm term = Binary(level + 1);
    for (std::string sign; !(sign = AcceptAny(kLevels[level])).empty();)
      term = Applied(term, sign, Binary(level + 1));
    return term;
  }

  // `1 <= a < 9` is a chain, and `not` binds less tightly than it.
  PythonTerm Comparison(size_t level) {
    int negations = 0;
    while (Accept("not")) ++negations;
    PythonTerm left = Binary(level);
    std::optional<PythonTerm> all;
    for (std::string sign; !(sign = AcceptAny("== != < <= > >= in not")).empty();) {
      if (sign == "not") Expect("in");
      const PythonTerm right = Binary(level);
      const PythonTerm link =
          sign == "in" || sign == "not" ? Among(left, right, sign == "in") : Applied(left, sign, right);
      all = all ? Applied(*all, "and", link) : link;
      left = right;
    }
    return negations == 0 ? all.value_or(left)
                          : Applied(all.value_or(left), negations % 2 == 1 ? "==" : "!=", {});
  }

  static PythonTerm Among(const PythonTerm& value, const PythonTerm& list, bool wanted) {
    std::vector<std::string> tests;
    for (const PythonTerm& item : ItemsOf(list))
      tests.push_back(Applied(value, wanted ? "==" : "!=", item).over);
    if (tests.empty()) return {wanted ? "0" : "1"};
    return {Folded("(" + Join(tests, wanted ? " || " : " && ") + ")")};
  }

  PythonTerm Signed() {
    if (++depth_ > kDeepestPython || ++steps_ > kMostPythonSteps) throw InputError("it is too intricate");
    PythonTerm term;
    if (Accept("-")) {
      const PythonTerm positive = Signed();
      term = Applied({}, "-", positive);
      if (!positive.spelling.empty()) term.spelling = "-" + positive.spelling;
    } else {
      term = Operand();
      while (Accept("[")) term = Indexed(term);
      if (Accept("**")) term = Applied(term, "**", Signed());
    }
    --depth_;
    return term;
  }

  PythonTerm Indexed(const PythonTerm& term) {
    const std::vector<PythonTerm> items = ItemsOf(AsList(term));
    const int64_t index = ConstantOf(Choice());
    Expect("]");
    if (index < 0 || index >= std::ssize(items)) throw InputError(fmt::format("there is no item {}", index));
    return items[index];
  }

  PythonTerm AsList(const PythonTerm& term) const {
    const auto named = lists_.find(term.over);
    if (term.is_list || named == lists_.end()) return term;
    std::vector<PythonTerm> items;
    for (const Value& value : named->second) items.push_back({ToString(value)});
    return ListOf(std::move(items));
  }

  PythonTerm Operand() {
    if (Accept("[")) return Sequence("]");
    if (Accept("(")) {
      const PythonTerm inside = Sequence(")");
      return inside.items.size() == 1 && tokens_[at_ - 2] != "," ? inside.items[0] : inside;
    }
    const std::string word = Next();
    if (word.size() < 2 && !IsIdentifier(word) && !WholeNumberOf(word)) Unexpected();
    ++at_;
    if (Accept("(")) return Call(word.substr(word.rfind('.') + 1), Sequence(")").items);
    if (word[0] == '\'' || word[0] == '"') return {.over = word, .spelling = word.substr(1, word.size() - 2)};
    // T1's lists are often JSON, which has these in lower case.
    if (word == "True" || word == "true") return {"1"};
    if (word == "False" || word == "false") return {"0"};
    if (const auto bound = variables_.find(word); bound != variables_.end()) return bound->second;
    if (IsIdentifier(word) || WholeNumberOf(word)) return {word};
    const auto digits =
        std::ranges::count(word, '.') == 1 ? WholeNumberOf(ReplaceAll(word, ".", "")) : std::nullopt;
    if (--at_; !digits) Unexpected();
    ++at_;
    return {std::to_string(*digits), "1" + std::string(word.size() - word.find('.') - 1, '0'), word};
  }

  PythonTerm Call(const std::string& name, const std::vector<PythonTerm>& arguments) const {
    if (arguments.empty()) throw InputError(fmt::format("{}() needs an argument", Printable(name)));
    const PythonTerm& first = arguments[0];
    if (name == "range") return RangeOf(arguments);
    if (name == "list") return ListOf(ItemsOf(first));
    if (name == "int" || name == "floor") return {Floored(first)};
    if (name == "ceil") return {Folded(fmt::format("ceil_div({}, {})", NotAList(first).over, first.under))};
    if (name != "min" && name != "max")
      throw InputError(fmt::format("{}() is not understood", Printable(name)));
    const std::vector<PythonTerm> items = arguments.size() == 1 ? ItemsOf(AsList(first)) : arguments;
    if (items.empty()) throw InputError(name + "() of an empty list");
    std::string best = Floored(items[0]);
    for (size_t i = 1; i < items.size(); ++i)
      best = Folded(fmt::format("{}({}, {})", name, best, Floored(items[i])));
    return {best};
  }

  // The place of the next `word` outside brackets, before the bracket that is open closes.
  std::optional<size_t> Ahead(std::string_view word) const {
    int depth = 0;
    for (size_t i = at_; i < tokens_.size() && depth >= 0; ++i) {
      if (depth == 0 && tokens_[i] == word) return i;
      depth += static_cast<int>(Contains("([", tokens_[i])) - static_cast<int>(Contains(")]", tokens_[i]));
    }
    return std::nullopt;
  }

  PythonTerm Sequence(std::string_view close) {
    if (const auto loop = Ahead("for")) return Comprehension(*loop, close);
    std::vector<PythonTerm> items;
    while (!Accept(close)) {
      items.push_back(Choice());
      if (Next() != close) Expect(",");
    }
    return ListOf(std::move(items));
  }

  // Its item and its filter are read again for each value.
  PythonTerm Comprehension(size_t loop, std::string_view close) {
    const size_t item = std::exchange(at_, loop + 1);
    const std::string name = Next();
    if (!IsIdentifier(name)) Unexpected();
    ++at_;
    Expect("in");
    const std::vector<PythonTerm> values = ItemsOf(Binary(0));
    const bool filtered = Accept("if");
    const size_t filter = at_, end = Ahead(close).value_or(tokens_.size());
    const std::map<std::string, PythonTerm> outer = variables_;
    std::vector<PythonTerm> items;
    for (const PythonTerm& value : values) {
      variables_[name] = value;
      at_ = filter;
      const bool kept = !filtered || ConstantOf(Applied(Binary(0), "!=", {})) != 0;
      if (at_ != end) Unexpected();
      if (!kept) continue;
      at_ = item;
      items.push_back(Choice());
      Expect("for");
    }
    variables_ = outer;
    at_ = end;
    Expect(close);
    return ListOf(std::move(items));
  }

  std::vector<std::string> tokens_;
  const PythonLists& lists_;
  std::map<std::string, PythonTerm> variables_;
  size_t at_ = 0;
  int depth_ = 0;
  int steps_ = 0;
};

std::string WithoutOuterBrackets(const std::string& text) {
  return text.starts_with('(') ? text.substr(1, text.size() - 2) : text;
}

}  // namespace

std::vector<Value> PythonValues(std::string_view text) {
  const PythonLists none;
  const PythonTerm whole = PythonReader(text, none).Whole();
  std::vector<Value> values;
  for (const PythonTerm& item : whole.is_list ? whole.items : std::vector{whole}) {
    if (!item.spelling.empty()) {
      values.emplace_back(item.spelling);
    } else if (Applied(item, "%", {"1"}).over == "0") {
      values.emplace_back(ConstantOf(item));
    } else {
      values.emplace_back(fmt::to_string(static_cast<double>(ConstantOf({item.over})) /
                                         static_cast<double>(ConstantOf({item.under}))));
    }
  }
  return values;
}

std::string PythonRule(std::string_view text, const PythonLists& lists) {
  return WithoutOuterBrackets(NotAList(PythonReader(text, lists).Whole()).over);
}

std::string PythonSize(std::string_view text, const PythonLists& lists) {
  return WithoutOuterBrackets(Floored(PythonReader(text, lists).Whole()));
}

}  // namespace kcheck
