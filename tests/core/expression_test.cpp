// Expressions: C's meaning, whole messages, and random text.
#include "core/expression.h"

#include <gmock/gmock.h>

#include <random>

namespace kcheck {
namespace {

// The value, or the message.
std::string Worked(const std::string& text) {
  try {
    return std::to_string(Expression(text, {"f", 3}).Evaluate({{"N", 10}, {"MODE", "fast"}}));
  } catch (const InputError& error) {
    return error.what();
  }
}

TEST(Expression, MeansWhatCMeans) {
  const std::vector<std::pair<std::string, int64_t>> cases = {{"2 + 3 * 4", 14},
                                                              {"N - 3 - 2", 5},
                                                              {"-7 / 2", -3},
                                                              {"-7 % 2", -1},
                                                              {"1 << 2 + 1", 8},
                                                              {"1 | 2 ^ 3 & 6", 1},
                                                              {"1 & 2 == 2", 1},
                                                              {"3 > 2 > 1", 0},
                                                              {"1 || 0 && 0", 1},
                                                              {"0 ? 1 : 0 ? 2 : 3", 3},
                                                              {"!N + ~0", -1},
                                                              {"0 && 1 / 0", 0},
                                                              {"N ? 1 : 1 / 0", 1},
                                                              {"min(N, 4, 7)", 4},
                                                              {"max(N,11)", 11},
                                                              {"ceil_div(N, 4)", 3},
                                                              {"ceil_div(-7, 2)", -3},
                                                              {"round_up(N, 8)", 16},
                                                              {"0x1F + 1_000 + 2u", 1033},
                                                              {"MODE == 'fast'", 1},
                                                              {"MODE != \"fast\"", 0}};
  for (const auto& [text, value] : cases) EXPECT_EQ(Worked(text), std::to_string(value)) << text;
}

TEST(Expression, ExplainsFaults) {
  EXPECT_EQ(Worked("N / (N - 10)"), "f:3: in 'N / (N - 10)' with N=10: division by zero");
  EXPECT_EQ(Worked("1 << 63"), "f:3: in '1 << 63': the value overflows 64 bits");
  EXPECT_EQ(Worked("1 >> -1"), "f:3: in '1 >> -1': a shift by -1 overflows 64 bits");
  EXPECT_EQ(Worked("MODE + 1"),
            "f:3: in 'MODE + 1' with MODE=fast: 'fast' is text, where a whole number is needed");
  EXPECT_EQ(Worked("mod"), "f:3: in 'mod': unknown param or knob 'mod'; did you mean 'MODE'?");
  EXPECT_EQ(Worked("roundup(N, 2)"),
            "f:3: in 'roundup(N, 2)': unknown function 'roundup'; did you mean 'round_up'?");
  EXPECT_EQ(Worked("(N"), "f:3: in '(N': missing ')'");
  EXPECT_EQ(Worked("N * 1.5"), "f:3: in 'N * 1.5': '1.5' is not a whole number that fits in 64 bits");
  EXPECT_THAT(Worked("(-9223372036854775807 - 1) / -1"), testing::EndsWith("overflows 64 bits"));
  EXPECT_THAT(Worked(std::string(4000, '(')), testing::EndsWith("nesting is over 64 deep"));
  EXPECT_THAT(Worked(std::string(5000, '1')), testing::EndsWith("4096 characters at most"));
}

TEST(Expression, RandomSumsOfProductsMatchDirectArithmetic) {
  std::mt19937 random(3);
  const auto below = [&](int limit) { return static_cast<int64_t>(random() % limit); };
  for (int round = 0; round < 1000; ++round) {
    std::string text = "0";
    int64_t sum = 0;
    for (int64_t terms = below(6); terms > 0; --terms) {
      int64_t product = below(200) - 100;
      const bool subtract = below(2) == 0;
      text += (subtract ? " - " : " + ") + std::to_string(product);
      for (int64_t factors = below(4); factors > 0; --factors) {
        const int64_t factor = below(50) + 1, which = below(3);
        text += "*/%"[which] + std::to_string(factor);
        product = which == 0 ? product * factor : which == 1 ? product / factor : product % factor;
      }
      sum += subtract ? -product : product;
    }
    ASSERT_EQ(Worked(text), std::to_string(sum)) << text;
  }
}

TEST(Expression, RandomTextGivesAValueOrAPlacedMessage) {
  const std::vector<std::string> pieces = {"N",         "MODE", "0", "9223372036854775807",
                                           "63",        "(",    ")", "min(",
                                           "round_up(", ",",    "?", ":",
                                           "-",         "*",    "/", "%",
                                           "<<",        ">>",   "!", "~",
                                           "==",        "'",    " ", "0x",
                                           ".",         "\xff"};
  std::mt19937 random(4);
  for (int round = 0; round < 5000; ++round) {
    std::string text;
    for (size_t count = random() % 7; count > 0; --count) text += pieces[random() % pieces.size()];
    const std::string worked = Worked(text);
    ASSERT_TRUE(worked.starts_with("f:3: in '") || std::holds_alternative<int64_t>(ParseValue(worked)))
        << text;
  }
}

TEST(Value, IsAnIntegerOnlyWhereAMacroWouldBe) {
  EXPECT_EQ(ParseValue("-0x10"), Value(-16));
  EXPECT_EQ(ParseValue("-9223372036854775808"), Value(INT64_MIN));
  for (const char* text : {"2.0", "1e3", "9223372036854775808", "0x-5", "-", "", "4k"}) {
    EXPECT_EQ(ParseValue(text), Value(text));
  }
}

TEST(Substitute, ReplacesEachNameOnce) {
  EXPECT_EQ(Substitute("-D${A}=${B} $A", {{"A", "${B}"}, {"B", 2}}), "-D${B}=2 $A");
  EXPECT_THROW(Substitute("${A", {{"A", 1}}), InputError);
  EXPECT_THROW(Substitute("${C}", {{"A", 1}}), InputError);
}

}  // namespace
}  // namespace kcheck
