// The JUnit and Markdown reports. page_test.py opens the HTML one.
#include "reports/formats.h"

#include <pugixml.hpp>

#include "core/process.h"
#include "reports/summary.h"
#include "tests/reports/sample.h"

namespace kcheck {
namespace {

using testing::HasSubstr;
using testing::Not;

TEST(Junit, OnlyNewFailuresFail) {
  auto run = SampleRun();
  for (const Status status : {Status::kFlaky, Status::kRisk, Status::kSkip, Status::kError, Status::kBuilt}) {
    run.results.push_back(ResultWith(std::string(Name(status)), status));
  }
  pugi::xml_document xml;
  ASSERT_TRUE(xml.load_string(FormatJunit(run).c_str()));
  const auto value = [&](const char* path) { return pugi::xpath_query(path).evaluate_string(xml); };
  EXPECT_EQ(value("concat(/*/@tests, /*/@failures, /*/@errors, sum(//testsuite/@skipped))"), "8212");
  EXPECT_EQ(value("concat(count(//testcase), count(//failure), count(//error), count(//skipped))"), "8212");
  EXPECT_EQ(value("//testcase[failure]/@name"), "row-sum ROWS=16 LAYOUT=tiles");
  EXPECT_THAT(value("//failure"), HasSubstr("fix: ROWS 16 → 2 (needs 16,392 bytes)"));
}

TEST(Junit, AnIncompleteRunIsNotGreen) {
  EXPECT_THAT(FormatJunit({.results = {ResultWith("t", Status::kPass)}}), HasSubstr("<error"));
}

TEST(Junit, AStrictParserTakesAnyNameAndLog) {
  Result result = ResultWith("größe <b>&\"]]>", Status::kFail);
  for (int byte = 0; byte < 256; ++byte) result.verdict.log += static_cast<char>(byte);
  result.verdict.log += "\uFFFF\uFFFE\xED\xA0\x80";
  const Finished parsed = RunToEnd({{"xmllint", "--xpath", "string(//testcase/@name)", "-"}}, 120,
                                   FormatJunit({.results = {result}, .complete = true}));
  EXPECT_TRUE(parsed.exit.ok()) << parsed.errors;
  EXPECT_THAT(parsed.output, HasSubstr(result.test));
}

TEST(Markdown, LeadsWithNewFailuresAndSaysWhatIsPredicted) {
  const std::string text = FormatMarkdown(SampleRun());
  EXPECT_THAT(text, testing::StartsWith("# kcheck: 1 new failure, 1 known flake, 1 passed\n"));
  EXPECT_LT(text.find("## New failures"), text.find("## Known flakes"));
  EXPECT_THAT(text, HasSubstr("32,768 available (predicted)"));
  EXPECT_THAT(text, HasSubstr("where `ROWS == 2`"));
}

TEST(Markdown, NamesStayTextWhenRendered) {
  const std::string markup = "`` <img src=x> [a](b) | **c**\n\n# d `";
  Result result = ResultWith(markup, Status::kFail);
  result.device = result.verdict.message = markup;
  const Finished page = RunToEnd({{"cmark-gfm", "--unsafe", "-e", "table"}}, 120,
                                 FormatMarkdown({.results = {result}, .complete = true, .notes = {markup}}));
  EXPECT_THAT(page.output, HasSubstr("&lt;img src=x&gt; [a](b) | **c**"));
  EXPECT_THAT(page.output, HasSubstr("<td align=\"right\">1</td>"));
  for (const char* tag : {"<img", "<a ", "<strong", "<h1>d"}) EXPECT_THAT(page.output, Not(HasSubstr(tag)));
}

TEST(Markdown, StaysShortForALargeRun) {
  kcheck::Run run;
  for (int i = 0; i < 3000; ++i) run.results.push_back(ResultWith(std::to_string(i), Status::kFail));
  const std::string text = FormatMarkdown(run);
  EXPECT_LT(text.size(), 5000);
  EXPECT_THAT(text, HasSubstr("and 2,980 more"));
}

TEST(Summary, ClearsNoKnobUnlessTheSearchWasComplete) {
  Result result = SampleRun().results[0];
  EXPECT_THAT(DiagnosisLines(result), testing::Contains("not involved: LAYOUT"));
  result.diagnosis = Diagnosis{.probes = 256, .complete = false};
  EXPECT_THAT(DiagnosisLines(result),
              testing::ElementsAre("the search stopped early, after 256 probes: there may be a fix"));
}

}  // namespace
}  // namespace kcheck
