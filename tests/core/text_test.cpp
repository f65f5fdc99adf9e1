// Text helpers.
#include "core/text.h"

#include <gmock/gmock.h>

namespace kcheck {
namespace {

using testing::ElementsAre;

TEST(Text, Splits) {
  EXPECT_THAT(SplitLines("a\r\n\nb"), ElementsAre("a", "", "b"));
  EXPECT_THAT(SplitWords(" a\tb \n"), ElementsAre("a", "b"));
  EXPECT_EQ(Trim(" \n"), "");
  EXPECT_EQ(ReplaceAll("aaa", "aa", "a"), "aa");
}

TEST(Text, FormatsCounts) {
  EXPECT_EQ(WithCommas(-123456), "-123,456");
  EXPECT_EQ(WithCommas(999), "999");
  EXPECT_EQ(Counted(1, "test") + ", " + Counted(1000, "test"), "1 test, 1,000 tests");
}

TEST(Text, NamesTheNearestOrTheChoices) {
  EXPECT_EQ(UnknownName("key", "GLOBAL", {"local", "global"}),
            "unknown key 'GLOBAL'; did you mean 'global'?");
  EXPECT_EQ(UnknownName("key", "z", {"x", "y"}), "unknown key 'z'; the choices are x, y");
}

TEST(Text, KeepsUsersTextHarmless) {
  EXPECT_EQ(SafeFileName("../a b/<c>"), "a-b-c");
  EXPECT_EQ(SafeFileName(".."), "unnamed");
  EXPECT_EQ(SafeFileName(std::string(500, 'a')).size(), 60);
  EXPECT_EQ(Printable("\x1b[2J\tö\r\n"), "?[2J\tö\n");
}

}  // namespace
}  // namespace kcheck
