// Which variants may stand in for a reference.
#include "harness/oracles/credit.h"

#include <numeric>

#include "tests/oracles/small_job.h"

namespace kcheck::testing {
namespace {

// Of a sum of eight terms that stops `lost` short.
Credit CreditOfSum(int lost) {
  Job job = SmallJob(8, 1);
  job.rounds = {FirstRound(job)};
  const auto sum = [&](const Job& given, int /*runs*/) {
    const Values x = ToDoubles(Materialize(given.buffers[0].type, given.rounds[0].fills[0]));
    return Emulated{{OutputsOf({std::reduce(x.begin(), x.end() - lost)})}};
  };
  return CreditOf(job, {.emulate = sum});
}

TEST(Credit, IsLostByIgnoringWhatARivalReads) {
  const std::vector<Credit> both = {CreditOfSum(0), CreditOfSum(1)};
  EXPECT_EQ(WhyDiscredited(both[0], both), "");
  EXPECT_EQ(WhyDiscredited(both[1], both), "ignore the last element of x");
  EXPECT_EQ(WhyDiscredited(both[1], std::vector{CreditOfSum(2)}), "");
}

TEST(Credit, IsLostByAFindingOnlyBesideACleanRival) {
  const Credit faulty{.has_finding = true};
  EXPECT_EQ(WhyDiscredited(faulty, std::vector{faulty, CreditOfSum(0)}), "fail on the emulator");
  EXPECT_EQ(WhyDiscredited(faulty, std::vector{faulty, faulty}), "");
}

}  // namespace
}  // namespace kcheck::testing
