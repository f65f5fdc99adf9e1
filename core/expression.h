// 64-bit integer expressions in C syntax, over params and knobs.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "core/error.h"

namespace kcheck {

// A param's or a knob's value. Strings can only be compared, with == and !=, in an expression.
using Value = std::variant<int64_t, std::string>;
std::string ToString(const Value& value);
// An integer where the whole text is one, else the text.
Value ParseValue(std::string_view text);

using Bindings = std::map<std::string, Value, std::less<>>;

// Replaces each ${NAME}. Throws InputError, without a place, for an unknown name.
std::string Substitute(std::string_view text, const Bindings& bindings);

// Every fault is an InputError at `where`: syntax, an unknown name, overflow, division by zero.
class Expression {
 public:
  explicit Expression(int64_t constant = 0);
  Expression(std::string_view text, Location where);

  int64_t Evaluate(const Bindings& bindings) const;
  // The params and knobs that it mentions.
  std::vector<std::string> Names() const;
  const std::string& text() const { return text_; }
  const Location& where() const { return where_; }

  struct Node;

 private:
  std::string text_;
  Location where_;
  std::shared_ptr<const Node> root_;
};

std::vector<int64_t> Evaluate(const std::vector<Expression>& expressions, const Bindings& bindings);

}  // namespace kcheck
