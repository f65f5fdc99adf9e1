// Merging runs and shards.
#include "reports/merge.h"

#include "reports/summary.h"
#include "tests/reports/sample.h"

namespace kcheck {
namespace {

using testing::Contains;
using testing::HasSubstr;

class Merge : public testing::Test {
 protected:
  Path Saved(const kcheck::Run& run) {
    Path folder = scratch_.path() / std::to_string(++saved_);
    WriteFile(folder / "results.json", FormatResults(run));
    return folder;
  }
  Path Shard(int shard, int shards, const std::string& plan = "p") {
    return Saved({.results = {ResultWith(plan + std::to_string(shard), Status::kPass)},
                  .complete = true,
                  .shard = shard,
                  .shards = shards,
                  .plan = plan});
  }
  Path WithDump(const std::string& test, const std::string& dump) {
    Result result = ResultWith(test, Status::kFail);
    result.dump = dump;
    Path folder = Saved({.results = {result}, .complete = true});
    WriteFile(folder / "dumps/d/kernel.cl", test);
    return folder;
  }
  Path out() const { return scratch_.path() / "out"; }

 private:
  TemporaryFolder scratch_;
  int saved_ = 0;
};

TEST_F(Merge, AllShardsMakeACompleteRun) {
  const auto run = MergeRuns({Shard(2, 2), Shard(1, 2), Shard(1, 1, "q")}, out());
  EXPECT_TRUE(run.complete);
  EXPECT_EQ(run.results.size(), 3);
  EXPECT_THAT(run.notes, testing::IsEmpty());
}

TEST_F(Merge, NeitherADoubledShardNorAnotherRunsHidesAMissingOne) {
  const auto run = MergeRuns({Shard(1, 2), Shard(1, 2), Shard(1, 2, "q"), Shard(2, 2, "q")}, out());
  EXPECT_FALSE(run.complete);
  EXPECT_EQ(run.results.size(), 3);
  EXPECT_THAT(run.notes, Contains(HasSubstr("shard 1/2 is doubled")));
  EXPECT_THAT(run.notes, Contains(testing::ContainsRegex("^missing .*: shard 2/2$")));
}

TEST_F(Merge, APassNeverHidesAFailure) {
  const auto merged = [&](Status first, Status second, const std::string& second_job) {
    kcheck::Run a{.results = {ResultWith("t", first)}};
    kcheck::Run b{.results = {ResultWith("t", second)}};
    a.results[0].identity = "job";
    b.results[0].identity = second_job;
    return Headline(MergeRuns({Saved(a), Saved(b)}, out()).results);
  };
  EXPECT_EQ(merged(Status::kFail, Status::kPass, "job"), "1 new flake");
  EXPECT_EQ(merged(Status::kPass, Status::kFail, "another"), "1 new failure");
  EXPECT_EQ(merged(Status::kError, Status::kPass, "job"), "1 passed");
}

TEST_F(Merge, TakesAKilledRunFromItsJournal) {
  const Path folder = Saved({});
  WriteFile(folder / "results.jsonl", FormatRecord(ResultWith("t", Status::kFail)) + "\n{\"ca");
  const auto run = MergeRuns({folder}, out());
  EXPECT_FALSE(run.complete);
  EXPECT_EQ(Headline(run.results), "1 new failure");
  EXPECT_THAT([&] { MergeRuns({out()}, out()); }, ThrowsInputError("no results.json here"));
}

TEST_F(Merge, CarriesDumpsOfOneNameApart) {
  for (const bool in_place : {false, true}) {
    const std::vector<Path> folders = {WithDump("a", "dumps/d"), WithDump("b", "dumps/d")};
    const Path into = in_place ? folders[1] : out();
    const auto run = MergeRuns(folders, into);
    ASSERT_EQ(run.results.size(), 2);
    for (const Result& result : run.results)
      EXPECT_EQ(ReadTextFile(into / result.dump / "kernel.cl"), result.test);
  }
}

TEST_F(Merge, CopiesNothingFromOutsideARun) {
  const Path other = WithDump("a", "dumps/d");
  const auto run =
      MergeRuns({WithDump("b", "../1/dumps/d"), WithDump("c", other), WithDump("d", ".")}, out());
  EXPECT_FALSE(exists(out()));
  EXPECT_THAT(run.notes, Contains("no dump was found for 3 failures"));
}

}  // namespace
}  // namespace kcheck
