// The Python of tuners' files.
#include "harness/loading/python_expression.h"

#include <gmock/gmock.h>

#include <random>

#include "core/text.h"

namespace kcheck {
namespace {

std::string ValuesIn(std::string_view python) {
  std::vector<std::string> texts;
  for (const Value& value : PythonValues(python)) texts.push_back(ToString(value));
  return Join(texts, " ");
}

TEST(Python, GivesTheValuesThatPythonGives) {
  for (const auto& [python, values] :
       std::map<std::string, std::string>{{"[2**i for i in range(4)]", "1 2 4 8"},
                                          {"[1, 2] + list(range(32, 96+1, 32))", "1 2 32 64 96"},
                                          {"[3**i * 2 for i in [0, 1, 2, 3] if i % 2 == 1]", "6 54"},
                                          {"range(3, -4, -3)", "3 0 -3"},
                                          {"(0.5, -1.25, 1/4, 8/2, True, 'row',)", "0.5 -1.25 0.25 4 1 row"},
                                          {"7", "7"}}) {
    EXPECT_EQ(ValuesIn(python), values) << python;
  }
}

TEST(Python, RulesMeanWhatTheyDoInPython) {
  for (int64_t a = 1; a <= 12; ++a) {
    for (int64_t b = 1; b <= 6; ++b) {
      for (const auto& [python, truth] :
           std::map<std::string, bool>{{"4 <= a * b < 9", 4 <= a * b && a * b < 9},
                                       {"not a == 2 and b in [1, 3]", a != 2 && (b == 1 || b == 3)},
                                       {"a not in (2, 3) or 2**b > 16", (a != 2 && a != 3) || b > 4},
                                       {"a / b == 2", a == 2 * b},
                                       {"a // b == 2", a / b == 2},
                                       {"4 % (a / b) == 0", 4 * b % a == 0},
                                       {"a & 1 == 0", a % 2 == 0},
                                       {"(a if b > 2 else 1) > 0.5 * b", 2 * (b > 2 ? a : 1) > b},
                                       {"math.ceil(a / b) == max(b)", (a + b - 1) / b == 6}}) {
        const Expression rule(PythonRule(python, {{"b", {int64_t{1}, int64_t{6}}}}), {});
        EXPECT_EQ(rule.Evaluate({{"a", a}, {"b", b}}) != 0, truth) << python << " as " << rule.text();
      }
    }
  }
}

TEST(Python, AnythingElseIsAnInputError) {
  for (const char* python : {"__import__('os')", "range(10**9)", "[1", "1 / 0", "[x]", "'a", "[i for i]", ""})
    EXPECT_THROW(PythonValues(python), InputError) << python;
  const std::vector<std::string> words =
      SplitWords("[ ] ( ) , for i in if else not range max 0 2 0.5 - ** / + < 'a' . and");
  std::mt19937 random(5);
  int understood = 0;
  for (int trial = 0; trial < 5000; ++trial) {
    std::string text;
    for (auto count = random() % 8; count > 0; --count) text += words[random() % words.size()] + " ";
    try {
      understood += static_cast<int>(!PythonValues(text).empty());
    } catch (const InputError& error) {
      EXPECT_STRNE(error.what(), "") << text;
    }
  }
  EXPECT_GT(understood, 50);
}

}  // namespace
}  // namespace kcheck
