#include "core/expression.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <charconv>
#include <cmath>
#include <optional>

#include "core/schedule.h"
#include "core/text.h"

namespace kcheck {

struct Expression::Node {
  enum class Kind { kLiteral, kName, kOperator };

  Kind kind = Kind::kLiteral;
  Value literal;
  std::string word;  // A name, an operator's symbol or a function's name.
  std::vector<Node> operands;
};

namespace {

using Node = Expression::Node;

constexpr size_t kLongestExpression = 4096;
constexpr int kDeepestNesting = 64;

// Longer symbols first, so that "<=" is not read as "<".
constexpr auto kBinaryOperators = std::to_array<std::pair<std::string_view, int>>({{"||", 1},
                                                                                   {"&&", 2},
                                                                                   {"==", 6},
                                                                                   {"!=", 6},
                                                                                   {"<=", 7},
                                                                                   {">=", 7},
                                                                                   {"<<", 8},
                                                                                   {">>", 8},
                                                                                   {"|", 3},
                                                                                   {"^", 4},
                                                                                   {"&", 5},
                                                                                   {"<", 7},
                                                                                   {">", 7},
                                                                                   {"+", 9},
                                                                                   {"-", 9},
                                                                                   {"*", 10},
                                                                                   {"/", 10},
                                                                                   {"%", 10}});

// Decimal, 0x, 0b, 1_000, and whole numbers written as 1e3 or 256.0. A leading zero is only padding.
std::optional<int64_t> ParseWholeNumber(std::string_view spelling) {
  const bool negative = spelling.starts_with('-');
  if (negative || spelling.starts_with('+')) spelling.remove_prefix(1);
  if (spelling.empty() || std::isdigit(static_cast<unsigned char>(spelling[0])) == 0) return std::nullopt;
  std::string text = ReplaceAll(Lowercase(spelling), "_", "");
  const int base = text.starts_with("0x") ? 16 : text.starts_with("0b") ? 2 : text.starts_with("0o") ? 8 : 10;
  if (base != 10 && Contains(text, "-")) return std::nullopt;
  text.replace(0, base == 10 ? 0 : 2, negative ? "-" : "");
  const char* end = text.data() + text.size();
  int64_t whole = 0;
  const auto [stop, error] = std::from_chars(text.data(), end, whole, base);
  if (error == std::errc() && stop == end) return whole;
  double real = 0;
  const auto [real_stop, real_error] = std::from_chars(text.data(), end, real);
  if (base != 10 || real_error != std::errc() || real_stop != end) return std::nullopt;
  if (real != std::floor(real) || std::fabs(real) > 0x1p53) return std::nullopt;
  return static_cast<int64_t>(real);
}

class ExpressionParser {
 public:
  explicit ExpressionParser(std::string_view text) : rest_(text) {}

  Node ParseAll() {
    if (rest_.size() > kLongestExpression) {
      throw InputError(fmt::format("an expression may have {} characters at most", kLongestExpression));
    }
    Node root = Conditional();
    if (!Trim(rest_).empty()) throw InputError(fmt::format("unexpected '{}'", Trim(rest_)));
    return root;
  }

 private:
  template <typename... Operands>
  static Node Apply(std::string_view word, Operands... operands) {
    Node node{.kind = Node::Kind::kOperator, .word = std::string(word)};
    (node.operands.push_back(std::move(operands)), ...);
    return node;
  }

  bool Take(std::string_view symbol) {
    rest_ = Trim(rest_);
    if (!rest_.starts_with(symbol)) return false;
    rest_.remove_prefix(symbol.size());
    return true;
  }

  void Require(std::string_view symbol) {
    if (Take(symbol)) return;
    // YAML splits [min(A, B)] at the comma.
    const bool cut = symbol == "," && rest_.empty();
    throw InputError(
        fmt::format("missing '{}'{}", symbol, cut ? " (inside [...], put a call in quotes)" : ""));
  }

  Node Nested(Node (ExpressionParser::*rule)()) {
    if (++depth_ > kDeepestNesting) throw InputError(fmt::format("nesting is over {} deep", kDeepestNesting));
    Node node = (this->*rule)();
    --depth_;
    return node;
  }

  Node Conditional() {
    Node condition = Binary(1);
    if (!Take("?")) return condition;
    Node chosen = Nested(&ExpressionParser::Conditional);
    Require(":");
    return Apply("?", std::move(condition), std::move(chosen), Nested(&ExpressionParser::Conditional));
  }

  Node Binary(int weakest) {
    Node left = Unary();
    while (true) {
      rest_ = Trim(rest_);
      const auto* found = std::find_if(kBinaryOperators.begin(), kBinaryOperators.end(),
                                       [&](const auto& entry) { return rest_.starts_with(entry.first); });
      if (found == kBinaryOperators.end() || found->second < weakest) return left;
      Take(found->first);
      left = Apply(found->first, std::move(left), Binary(found->second + 1));
    }
  }

  Node Unary() {
    if (Take("-")) return Apply("-", Node{}, Nested(&ExpressionParser::Unary));
    if (Take("+")) return Apply("+", Node{}, Nested(&ExpressionParser::Unary));
    if (Take("~")) return Apply("^", Node{.literal = -1}, Nested(&ExpressionParser::Unary));
    if (Take("!")) return Apply("?", Nested(&ExpressionParser::Unary), Node{}, Node{.literal = 1});
    if (Take("(")) {
      Node inner = Nested(&ExpressionParser::Conditional);
      Require(")");
      return inner;
    }
    if (Take("\"")) return Quoted('"');
    if (Take("'")) return Quoted('\'');
    return Word();
  }

  Node Quoted(char quote) {
    const size_t end = rest_.find(quote);
    if (end == std::string_view::npos) throw InputError("a string has no closing quote");
    Node node{.literal = std::string(rest_.substr(0, end))};
    rest_.remove_prefix(end + 1);
    return node;
  }

  Node Word() {
    const auto* end = std::find_if(rest_.begin(), rest_.end(), [](char c) {
      return std::isalnum(static_cast<unsigned char>(c)) == 0 && c != '_' && c != '.';
    });
    const std::string word(rest_.begin(), end);
    if (word.empty())
      throw InputError(rest_.empty() ? "a value is missing" : fmt::format("unexpected '{}'", rest_));
    rest_.remove_prefix(word.size());
    if (!IsIdentifier(word)) {
      const auto number = ParseWholeNumber(word.substr(0, word.find_last_not_of("uUlL") + 1));
      if (!number) throw InputError(fmt::format("'{}' is not a whole number that fits in 64 bits", word));
      return {.literal = *number};
    }
    if (!Take("(")) return {.kind = Node::Kind::kName, .word = word};

    const std::vector<std::string> functions = {"min", "max", "ceil_div", "round_up"};
    if (std::find(functions.begin(), functions.end(), word) == functions.end()) {
      throw InputError(UnknownName("function", word, functions));
    }
    Node call = Nested(&ExpressionParser::Conditional);
    Require(",");
    do {
      call = Apply(word, std::move(call), Nested(&ExpressionParser::Conditional));
    } while (word.starts_with('m') && Take(","));
    Require(")");
    return call;
  }

  std::string_view rest_;
  int depth_ = 0;
};

const Value& LookUp(std::string_view name, const Bindings& bindings) {
  if (const auto found = bindings.find(name); found != bindings.end()) return found->second;
  std::vector<std::string> known;
  for (const auto& binding : bindings) known.push_back(binding.first);
  throw InputError(UnknownName("param or knob", name, known));
}

int64_t Arithmetic(std::string_view word, int64_t a, int64_t b) {
  const auto fitting = [](__int128 value) {
    if (value != static_cast<int64_t>(value)) throw InputError("the value overflows 64 bits");
    return static_cast<int64_t>(value);
  };
  const __int128 wide = a;
  if (word == "*") return fitting(wide * b);
  if (word == "+") return fitting(wide + b);
  if (word == "-") return fitting(wide - b);
  if (word == "<") return a < b;
  if (word == ">") return a > b;
  if (word == "<=") return a <= b;
  if (word == ">=") return a >= b;
  if (word == "&") return a & b;
  if (word == "|") return a | b;
  if (word == "^") return a ^ b;
  if (word == "min") return std::min(a, b);
  if (word == "max") return std::max(a, b);
  if (word == "<<" || word == ">>") {
    if (b < 0 || b > 63) throw InputError(fmt::format("a shift by {} overflows 64 bits", b));
    return word == ">>" ? a >> b : fitting(wide * (__int128{1} << b));
  }
  if (b == 0) throw InputError("division by zero");
  if (word == "/") return fitting(wide / b);
  if (word == "%") return fitting(wide % b);
  const __int128 quotient = wide / b + (wide % b != 0 && (a < 0) == (b < 0) ? 1 : 0);
  return fitting(word == "ceil_div" ? quotient : quotient * b);
}

Value ValueOf(const Node& node, const Bindings& bindings);

int64_t IntegerOf(const Node& node, const Bindings& bindings) {
  const Value value = ValueOf(node, bindings);
  if (const auto* integer = std::get_if<int64_t>(&value)) return *integer;
  throw InputError(fmt::format("'{}' is text, where a whole number is needed", ToString(value)));
}

Value ValueOf(const Node& node, const Bindings& bindings) {
  if (node.kind == Node::Kind::kLiteral) return node.literal;
  if (node.kind == Node::Kind::kName) return LookUp(node.word, bindings);
  const auto integer = [&](size_t i) { return IntegerOf(node.operands[i], bindings); };
  const auto value = [&](size_t i) { return ValueOf(node.operands[i], bindings); };
  if (node.word == "?") return value(integer(0) != 0 ? 1 : 2);
  if (node.word == "&&") return int64_t{integer(0) != 0 && integer(1) != 0};
  if (node.word == "||") return int64_t{integer(0) != 0 || integer(1) != 0};
  if (node.word == "==" || node.word == "!=") return int64_t{(value(0) == value(1)) == (node.word == "==")};
  const int64_t left = integer(0);
  return Arithmetic(node.word, left, integer(1));
}

void CollectNames(const Node& node, std::vector<std::string>& names) {
  if (node.kind == Node::Kind::kName) names.push_back(node.word);
  for (const Node& operand : node.operands) CollectNames(operand, names);
}

}  // namespace

std::string ToString(const Value& value) {
  const auto* integer = std::get_if<int64_t>(&value);
  return integer != nullptr ? std::to_string(*integer) : std::get<std::string>(value);
}

Value ParseValue(std::string_view text) {
  // As a macro, 2.0 is not 2: such a value keeps its spelling.
  const bool real =
      Contains(text, ".") || (!Contains(Lowercase(text), "0x") && Contains(Lowercase(text), "e"));
  if (const auto number = ParseWholeNumber(text); number && !real) return *number;
  return std::string(text);
}

std::string Substitute(std::string_view text, const Bindings& bindings) {
  std::string result;
  for (size_t start = 0; (start = text.find("${")) != std::string_view::npos;) {
    const size_t end = text.find('}', start);
    if (end == std::string_view::npos) throw InputError("'${' has no closing '}'");
    result.append(text.substr(0, start))
        .append(ToString(LookUp(text.substr(start + 2, end - start - 2), bindings)));
    text.remove_prefix(end + 1);
  }
  return result.append(text);
}

Expression::Expression(int64_t constant)
    : text_(std::to_string(constant)), root_(std::make_shared<Node>(Node{.literal = constant})) {}

Expression::Expression(std::string_view text, Location where) : text_(text), where_(std::move(where)) {
  try {
    root_ = std::make_shared<Node>(ExpressionParser(text).ParseAll());
  } catch (const InputError& error) {
    throw InputError(where_, Printable(fmt::format("in '{}': {:.200}", text.substr(0, 100), error.what())));
  }
}

int64_t Expression::Evaluate(const Bindings& bindings) const {
  try {
    return IntegerOf(*root_, bindings);
  } catch (const InputError& error) {
    KnobValues used;
    for (const std::string& name : Names()) {
      if (bindings.contains(name)) used.emplace_back(name, bindings.at(name));
    }
    throw InputError(where_, fmt::format("in '{}'{}: {}", text_,
                                         used.empty() ? "" : " with " + ToString(used), error.what()));
  }
}

std::vector<std::string> Expression::Names() const {
  std::vector<std::string> names;
  CollectNames(*root_, names);
  std::sort(names.begin(), names.end());
  names.erase(std::unique(names.begin(), names.end()), names.end());
  return names;
}

std::vector<int64_t> Evaluate(const std::vector<Expression>& expressions, const Bindings& bindings) {
  std::vector<int64_t> values(expressions.size());
  for (size_t i = 0; i < values.size(); ++i) values[i] = expressions[i].Evaluate(bindings);
  return values;
}

}  // namespace kcheck
