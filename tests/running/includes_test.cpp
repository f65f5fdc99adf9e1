// A source, its macros and its included files as one text.
#include <fmt/core.h>
#include <gmock/gmock.h>

#include <random>

#include "core/build_options.h"
#include "core/process.h"
#include "core/text.h"
#include "core/version.h"
#include "harness/planning/whole_source.h"

namespace kcheck {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

class Includes : public testing::Test {
 protected:
  void Write(const Path& name, std::string_view text) const { WriteFile(folder_.path() / name, text); }
  WholeSource Whole(const std::string& text, const std::string& options = "", const Bindings& macros = {},
                    std::string_view device_macros = {}) const {
    return MakeWhole({{}, text, folder_.path()}, macros, options, folder_.path(), device_macros);
  }
  // The words that a compiler in `folder` is left with.
  static std::vector<std::string> Preprocessed(const std::string& text, const Path& folder = "/") {
    const Finished done =
        RunToEnd({{FindClang(), "-x", "cl", "-cl-no-stdinc", "-E", "-P", "-"}, folder}, 600, text);
    EXPECT_TRUE(done.exit.ok()) << done.errors;
    return SplitWords(done.output);
  }

  TemporaryFolder folder_;
};

TEST_F(Includes, KeepLineNumbersAndTellNothingOfFolders) {
  Write("my dir/a.h", "\xEF\xBB\xBF#include \"b.h\"\r\na __LINE__");
  Write("my dir/b.h", "\n\nb __LINE__\n");
  const WholeSource whole = Whole(
      "#if 0\n#include <a.h>\n#endif\n__LINE__ // #include <a.h>\n#include <a.h> // again\nN __LINE__\n",
      "-I \"my dir\" -w", {{"N", 7}});
  EXPECT_EQ(whole.options, "-w");
  EXPECT_THAT(Preprocessed(whole.text), ElementsAre("4", "b", "3", "a", "2", "7", "6"));
  EXPECT_THAT(whole.text, testing::AllOf(Not(HasSubstr("\r")), Not(HasSubstr("my dir"))));
}

TEST_F(Includes, AMacroNamesTheFileThatItDoesOnTheDevice) {
  Write("one.h", "#define NEXT \"two.h\"\none\n");
  Write("two.h", "two\n");
  Write("half.h", "half\n");
  const std::string pasted =
      "#define TEXT(x) #x\n#define FILE_OF(x) TEXT(x.h)\n#include FILE_OF(KIND)\n#include NEXT\n";
  EXPECT_THAT(Preprocessed(Whole(pasted, "-DKIND=one").text.insert(0, "#define KIND one\n")),
              ElementsAre("one", "two"));
  const std::string chosen =
      "#ifdef board\n#define H \"half.h\"\n#else\n#define H <two.h>\n#endif\n#include H\n";
  EXPECT_THAT(Preprocessed(Whole(chosen).text), ElementsAre("two"));
  EXPECT_THAT(Preprocessed(Whole(chosen, "", {}, "#define board\n").text), ElementsAre("half"));
}

TEST_F(Includes, ABranchThatOnlyTheDeviceTakesHasItsFiles) {
  Write("a.h", "#pragma once\na\n");
  const std::string text =
      Whole("#ifndef __VENDOR__\n#include \"a.h\"\n#else\nvendor\n#include \"a.h\"\n#endif\n").text;
  EXPECT_THAT(Preprocessed("#define __VENDOR__\n" + text), ElementsAre("vendor", "a"));
}

TEST_F(Includes, HasIncludeIsAnsweredFromTheCasesFolders) {
  Write("inc/tuned.h", "tuned\n");
  const auto words = [&](const std::string& condition, const std::string& on_device = "") {
    const std::string text = "#define HAS(name) __has_include(name)\n#if " + condition +
                             "\n#include <tuned.h>\n#else\nplain\n#endif\n__LINE__\n";
    return Preprocessed(on_device + Whole(text, "-I inc").text);
  };
  EXPECT_THAT(words("__has_include(\"tuned.h\")"), ElementsAre("tuned", "7"));
  EXPECT_THAT(words("HAS(<tuned.h>) && \\\n 1"), ElementsAre("tuned", "8"));
  EXPECT_THAT(words("__has_include(<other.h>)"), ElementsAre("plain", "7"));
  EXPECT_THAT(words("defined(__VENDOR__) && __has_include(<tuned.h>)", "#define __VENDOR__\n"),
              ElementsAre("tuned", "7"));
}

TEST_F(Includes, IncludeNextGoesOnToTheNextFolder) {
  Write("first/a.h", "first\n#include_next <a.h>\n");
  Write("second/a.h", "second\n");
  EXPECT_THAT(Preprocessed(Whole("#include <a.h>\n", "-I first -I second").text),
              ElementsAre("first", "second"));
}

TEST_F(Includes, AnyGraphOfGuardedHeadersMeansWhatItDoesToClangAtItsOwnSize) {
  std::mt19937 random(1);
  for (int turn = 0; turn < 4; ++turn) {
    constexpr int kHeaders = 24;
    size_t own_size = 0;
    for (int i = 0; i < kHeaders; ++i) {
      std::string body;
      for (int other = 0; other < kHeaders; ++other) {
        if (other >= i && random() % 16 != 0) continue;
        const std::string line = fmt::format("#include \"h{}.h\"\n", other);
        body += turn == 0 ? line : fmt::format("#if {}\n{}#endif\n", random() % 2, line);
      }
      body += fmt::format("h{}\n", i);
      const std::string text = random() % 2 == 0
                                   ? "#pragma once\n" + body
                                   : fmt::format("#if !defined(H{0})\n#define H{0}\n{1}#endif\n", i, body);
      Write(fmt::format("h{}.h", i), text);
      own_size += text.size();
    }
    const std::string source = "#include \"h23.h\"\n", whole = Whole(source).text;
    EXPECT_EQ(Preprocessed(whole), Preprocessed(source, folder_.path())) << turn;
    EXPECT_LT(whole.size(), 25 * own_size) << turn;
  }
}

TEST(Macros, AnExpressionIsOneValueAndOtherTextStays) {
  const auto macro = [](const std::string& text) {
    return ToString(AsMacros({{"N", 256}, {"X", text}}).at("X"));
  };
  for (const auto& [text, value] : {std::pair{"N / 2 + 1", "129"},
                                    {"1 << 20", "1048576"},
                                    {"ceil_div(N, 100)", "3"},
                                    {"N * 0.5f", "(N * 0.5f)"},
                                    {"1.0 / 3", "(1.0 / 3)"},
                                    {"M_PI_F/2", "(M_PI_F/2)"},
                                    {"N > 4 ? 1 : 2", "1"},
                                    {"N >= 4", "1"},
                                    {"1e3 + N", "(1e3 + N)"}}) {
    EXPECT_EQ(macro(text), value);
  }
  for (const char* text :
       {"float4", "unsigned int", "global float*", "1e-3", "1.5e-3f", "-1", "+", "a, b", "\"a-b.h\"", "<a.h>",
        "dir/a.h", "x += 1;", "(float)", "N", "/home/a/b", "-cl-mad-enable", "-DA=1 -DB"}) {
    EXPECT_EQ(macro(text), text);
  }
}

TEST(BuildOptions, SplitAtBlanksOutsideQuotes) {
  const std::string options = "-D A=1\t-I \"my inc\"  -DB=\\\"text\\\" -w";
  EXPECT_THAT(OptionsAsWritten(options), ElementsAre("-DA=1", "-I\"my inc\"", "-DB=\\\"text\\\"", "-w"));
  EXPECT_THAT(SplitOptions(options), ElementsAre("-DA=1", "-Imy inc", "-DB=\"text\"", "-w"));
}

}  // namespace
}  // namespace kcheck
