// The YAML reader: spellings that people use, syntax faults and limits.
#include "harness/loading/yaml.h"

#include <fmt/core.h>
#include <gmock/gmock.h>

#include <cmath>
#include <random>

#include "core/text.h"

namespace kcheck {
namespace {

Yaml ValueOf(const std::string& text) { return Yaml::Parse("key: " + text, "f").Get("key"); }

std::string SyntaxFault(const std::string& text) {
  try {
    Yaml::Parse(text, "f");
  } catch (const InputError& error) {
    return error.what();
  }
  return "accepted";
}

TEST(Yaml, ReadsNumbersAndBooleansAsPeopleSpellThem) {
  for (const char* text : {"1000", "+1000", "1_000", "0x3E8", "1e3", "1.0E+3", "1000.0", "'1000'", "01000"}) {
    EXPECT_EQ(ValueOf(text).Integer(), 1000) << text;
  }
  for (const char* text : {".5", "0.5f", "5e-1", "0x1p-1"}) EXPECT_EQ(ValueOf(text).Real(), 0.5) << text;
  EXPECT_EQ(ValueOf("-.Inf").Real(), -INFINITY);
  EXPECT_TRUE(std::isnan(ValueOf(".NaN").Real()));
  for (const char* text : {"0,5", "1 000", "1e999", "12kb", "''", "[1]", "0x-5"}) {
    EXPECT_EQ(ValueOf(text).TryReal(), std::nullopt) << text;
  }
  EXPECT_EQ(ValueOf("1.5").TryInteger(), std::nullopt);
  EXPECT_TRUE(ValueOf("Yes").Boolean());
  EXPECT_FALSE(ValueOf("FALSE").Boolean());
  EXPECT_EQ(ValueOf("Local_Memory").OneOf("cause", {"crash", "local-memory"}), 1);
}

TEST(Yaml, ReadsWindowsFilesAlike) {
  const std::string text = "a: 1\r\nb: |\r\n  x\r\n  y\r\n";
  std::string wide = "\xFF\xFE";
  for (const char c : text) wide += {c, '\0'};
  for (const std::string& bytes : {text, "\xEF\xBB\xBF" + text, wide}) {
    const Yaml root = Yaml::Parse(bytes, "f");
    EXPECT_EQ(root.Get("a").Integer(), 1);
    EXPECT_EQ(root.Get("b").Text(), "x\ny\n");
    EXPECT_EQ(root.Get("b").where().line, 2);
  }
}

TEST(Yaml, OwnKeysThenEarlierMergesWin) {
  const Yaml map =
      Yaml::Parse("a: &a {x: 1, y: 1}\nb: &b {y: 2, z: 2}\nc: {<<: [*a, *b], x: 3}", "f").Get("c");
  EXPECT_EQ(map.Get("x").Text() + map.Get("y").Text() + map.Get("z").Text(), "312");
}

TEST(Yaml, AcceptsDocumentMarkers) {
  EXPECT_EQ(Yaml::Parse("%YAML 1.2\n---\na: 1\n...\n", "f").Get("a").Integer(), 1);
  EXPECT_EQ(Yaml::Parse("---\na: 1\n---\n# nothing\n", "f").Get("a").Integer(), 1);
}

TEST(Yaml, ExplainsSyntaxFaults) {
  EXPECT_EQ(SyntaxFault("a:\n\tb: 1\n"), "f:2: this line is indented with a tab; YAML needs spaces");
  EXPECT_EQ(SyntaxFault("a: 1\nb: \"x\nc: 2\n"), "f:2: a quote on or after this line is never closed");
  EXPECT_EQ(SyntaxFault("a: [1, 2\nb: 3\n"),
            "f:1: the '[' on this line is not closed, or a comma is missing");
  EXPECT_EQ(SyntaxFault("a: [x, ${N}]\n"), "f:1: inside [...] or {...}, text with '${' or '?' needs quotes");
  EXPECT_EQ(SyntaxFault("a: \"C:\\kernels\"\n"),
            "f:1: a backslash in \"...\" starts an escape; use '...' instead");
  EXPECT_EQ(SyntaxFault("a: 1\n---\nb: 2\n"), "f:3: a second YAML document starts here; a file holds one");
  EXPECT_EQ(SyntaxFault("a: gr\xF6\xDF"
                        "e\n"),
            "f:1: this text is not UTF-8; save the file as UTF-8");
  EXPECT_EQ(SyntaxFault("a: &a [*a]\n"), "f:1: an alias stands inside its own anchor");
  EXPECT_EQ(SyntaxFault("{a: 1},\n"), "f:1: not valid YAML: stray ',' or '---'");
}

TEST(Yaml, RefusesBombsAndDeepNesting) {
  std::string bomb = "a0: &a0 [x, x]\n", chain = "a0: &a0 [x]\n";
  for (int i = 1; i < 100; ++i) {
    bomb += fmt::format("a{0}: &a{0} [*a{1}, *a{1}]\n", i, i - 1);
    chain += fmt::format("a{0}: &a{0} [*a{1}]\n", i, i - 1);
  }
  EXPECT_EQ(
      SyntaxFault(bomb),
      "f:20: with its aliases expanded, the file is over the limit of 4,000,000 values or 268,435,456 bytes");
  EXPECT_EQ(SyntaxFault(chain), "f:64: nesting is over 64 deep");
  EXPECT_EQ(SyntaxFault(std::string(1'000'000, '[')), "f:1: nesting is over 64 deep");
  EXPECT_EQ(SyntaxFault(ReplaceAll(std::string(1000, '-'), "-", "- ")), "f:1: nesting is over 64 deep");
}

TEST(Yaml, QuotedTextReadsBack) {
  const std::vector<std::string> pieces = {"\"", "\\", "\n",   "\r",   "\t", " ",   "#",
                                           ": ", "ö",  "\x7f", "\x04", "a",  "---", "'"};
  std::mt19937 random(2);
  for (int round = 0; round < 500; ++round) {
    std::string text;
    for (size_t count = random() % 8; count > 0; --count) text += pieces[random() % pieces.size()];
    ASSERT_EQ(ValueOf(QuoteYaml(text)).Text(), text);
  }
}

}  // namespace
}  // namespace kcheck
