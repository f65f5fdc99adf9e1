// The reducer behind `kcheck shrink`, with tests that need no compiler.
#include "harness/shrinking/source_reducer.h"

#include <gmock/gmock.h>

#include <random>
#include <set>

#include "core/text.h"

namespace kcheck {
namespace {

std::string ReducedToHold(std::string_view source, const std::vector<std::string>& parts) {
  const auto holds = [&](const std::string& text) {
    return std::ranges::all_of(parts, [&](const std::string& part) { return Contains(text, part); });
  };
  return ReduceSource(source, holds, [] { return false; });
}

TEST(SourceReducer, LeavesOnlyWhatIsNeeded) {
  EXPECT_EQ(ReducedToHold("// Note.\nvoid f(int n) {\n  for (;;) { g(n, bad + 1); }\n}\n", {"bad"}), "bad\n");
  EXPECT_EQ(ReducedToHold("#if A\nint one;\n#else\nint two;\n#endif\n", {"two"}), "two\n");
}

TEST(SourceReducer, KeepsWordsApartAndDirectivesOnTheirLines) {
  EXPECT_EQ(ReducedToHold("one(x)two", {"one", "two"}), "one two\n");
  EXPECT_EQ(ReducedToHold("one; x;\n#pragma p\ny; two;", {"one", "#pragma", "two"}), "one\n#pragma p\ntwo\n");
}

TEST(SourceReducer, FindsOneStatementInThousandsWithFewTries) {
  std::string source = "void f() {\n";
  for (int line = 0; line < 2000; ++line) source += line == 777 ? "bad;\n" : "x = g(x, 1);\n";
  int tries = 0;
  const auto holds = [&](const std::string& text) { return ++tries > 0 && Contains(text, "bad"); };
  EXPECT_EQ(ReduceSource(source + "}\n", holds, [] { return false; }), "bad\n");
  EXPECT_LT(tries, 40);
}

TEST(SourceReducer, OnAnyTextGivesTheLastThatWasAcceptedAndStopsWhenTold) {
  const std::vector<std::string> parts = {"(", ")", "{", "}",  "[",         "]",          ";",  ",",  "a",
                                          "1", " ", "#", "\n", "\n#if A\n", "\n#endif\n", "/*", "\"", "else"};
  std::mt19937 random(5);
  for (int round = 0; round < 500; ++round) {
    std::string source;
    for (size_t count = random() % 40; count > 0; --count) source += parts[random() % parts.size()];
    std::string last = source;
    std::set<std::string> offered;
    const size_t limit = random() % 200;
    const auto accepts = [&](const std::string& text) {
      EXPECT_TRUE(offered.insert(text).second && text.size() < last.size()) << source;
      if (random() % 8 == 0) last = text;
      return last == text;
    };
    const std::string reduced = ReduceSource(source, accepts, [&] { return offered.size() == limit; });
    EXPECT_EQ(reduced, last);
    EXPECT_LE(offered.size(), limit);
  }
}

}  // namespace
}  // namespace kcheck
