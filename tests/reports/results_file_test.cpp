// results.json and its journal.
#include <random>

#include "core/text.h"
#include "reports/output_folder.h"
#include "tests/reports/sample.h"

namespace kcheck {
namespace {

TEST(ResultsFile, TheStoredSampleComesBackByteForByte) {
  const auto run = SampleRun();
  EXPECT_EQ(run.results.at(0).diagnosis.value_or(Diagnosis{}).fixes.at(0).needed, 16392);
  const auto less_version = [](const std::string& text) { return text.substr(text.find("\"complete\"")); };
  EXPECT_EQ(less_version(FormatResults(run)), less_version(ReadTextFile(ReportSample("results.json"))));
  EXPECT_EQ(FormatRecord(ReadJournal(ReportSample("results.jsonl")).at(0)) + "\n",
            ReadTextFile(ReportSample("results.jsonl")));
}

TEST(ResultsFile, AJournalCutAnywhereKeepsItsWholeRecords) {
  const TemporaryFolder folder;
  const std::string line = FormatRecord(SampleRun().results[2]);
  for (size_t kept = 0; kept <= line.size(); ++kept) {
    WriteFile(folder.path() / "j", line + "\n" + line.substr(0, kept));
    ASSERT_EQ(ReadJournal(folder.path() / "j").size(), kept == line.size() ? 2 : 1);
  }
  WriteFile(folder.path() / "j", line + "\n{\n" + line + "\n");
  EXPECT_THAT([&] { ReadJournal(folder.path() / "j"); }, ThrowsInputError("j:2: "));
}

TEST(ResultsFile, ALogThatIsNotUtf8IsStillWritten) {
  Result result = ResultWith("t", Status::kFail);
  result.verdict.log = "a\xFFz\xC3";
  EXPECT_THAT(FormatRecord(result), testing::HasSubstr("a\uFFFDz\uFFFD"));
}

TEST(ResultsFile, NamesWhatIsWrongWithAFile) {
  const TemporaryFolder folder;
  const std::string good = ReadTextFile(ReportSample("results.json"));
  for (const auto& [text, cause] : std::vector<std::pair<std::string, std::string>>{
           {ReplaceAll(good, "\"format\":1", "\"format\":2"), "have format 2"},
           {ReplaceAll(good, "\"flaky\"", "\"flakey\""), "did you mean 'flaky'"},
           {ReplaceAll(good, "\"members\":[0]", "\"members\":[3]"), "a result that is not there"},
           {ReplaceAll(good, "\"shard\":1", "\"shard\":2"), "no shard 2 of 1"},
           {std::string(100000, '['), "nested over"},
           {"", "not results of kcheck"}}) {
    WriteFile(folder.path() / "r", text);
    EXPECT_THAT([&] { ReadResults(folder.path() / "r"); }, ThrowsInputError(cause));
  }
  EXPECT_THAT([&] { ReadResults(folder.path()); }, ThrowsInputError("Is a directory"));
}

TEST(ResultsFile, DamageIsAnInputErrorOrStillGivesReports) {
  const TemporaryFolder folder;
  const std::string good = ReadTextFile(ReportSample("results.json"));
  std::mt19937 random(1);
  int refused = 0;
  for (int round = 0; round < 400; ++round) {
    std::string text = good;
    text[random() % text.size()] = "\"[]{}:,9-x\xFF"[random() % 11];
    WriteFile(folder.path() / "r", text);
    try {
      WriteRun(ReadResults(folder.path() / "r"), folder.path());
    } catch (const InputError&) {
      ++refused;
    }
  }
  EXPECT_THAT(refused, testing::AllOf(testing::Gt(100), testing::Lt(400)));
}

}  // namespace
}  // namespace kcheck
