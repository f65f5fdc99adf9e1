// When each input set applies, and what it holds.
#include "harness/oracles/input_sets.h"

#include "harness/oracles/binding.h"
#include "tests/oracles/small_job.h"

namespace kcheck::testing {
namespace {

using ::testing::Contains;
using ::testing::IsEmpty;
using ::testing::Not;

class InputSetsOf : public ::testing::Test {
 protected:
  void Declare(const Job& job, const std::string& operation = "") {
    test_ = {};
    if (!operation.empty()) test_.reference = OperatorReference{{operation}};
    for (const Buffer& buffer : job.buffers)
      test_.buffers.push_back({.name = buffer.name, .role = buffer.role, .element = buffer.type.element});
    variant_ = {.test = &test_, .job = job};
    BindReference(variant_);
  }
  Rounds RoundsOf(const InputSet& set, Origin origin) const {
    return set.RoundsFor({variant_, PlainRound(variant_, Poison::kNan), origin, {}});
  }
  std::vector<std::string_view> Applying(Origin origin) const {
    std::vector<std::string_view> names;
    for (const InputSet& set : InputSets()) {
      if (!RoundsOf(set, origin).empty()) names.push_back(set.name);
    }
    return names;
  }
  Values InputIn(std::string_view name) const {
    const Round round =
        RoundsOf(*std::ranges::find(InputSets(), name, &InputSet::name), Origin::kKernel).at(0);
    return ToDoubles(Materialize(variant_.job.buffers[0].type, round.fills[0]));
  }

  kcheck::Test test_;
  Variant variant_;
};

TEST_F(InputSetsOf, AKernelFollowItsBuffers) {
  Declare(SmallJob(64, 64));
  EXPECT_THAT(Applying(Origin::kKernel), ElementsAre("wide floats"));
  EXPECT_GT(std::ranges::max(InputIn("wide floats")), 6);
  Declare(SmallJob(4096, 4096, ElementType::kUchar));
  EXPECT_THAT(Applying(Origin::kKernel), ElementsAre("whole integers"));
  EXPECT_EQ(std::ranges::max(InputIn("whole integers")), 255);
  Declare(SmallJob(4096, 1));
  EXPECT_THAT(Applying(Origin::kKernel), ElementsAre("wide floats", "tall ends", "coarse floats"));
  EXPECT_EQ(std::ranges::count(InputIn("tall ends"), 0), 4092);
  EXPECT_THAT(InputIn("coarse floats"), ::testing::Each(::testing::AnyOf(0.5, 1)));
  EXPECT_THAT(Applying(Origin::kFiles), IsEmpty());
}

TEST_F(InputSetsOf, AnOperatorFollowItsFormula) {
  Declare(SmallJob(4096, 1), "reduce_sum");
  EXPECT_THAT(Applying(Origin::kOperator), Contains("exact sums"));
  Declare(SmallJob(4096, 1), "reduce_max");
  EXPECT_THAT(Applying(Origin::kOperator), ::testing::IsSupersetOf({"winning ends", "moving winner"}));
  Declare(SmallJob(64, 64), "softmax");
  EXPECT_THAT(Applying(Origin::kOperator), ElementsAre("large exponents"));
}

TEST_F(InputSetsOf, AStatedFillStayWithinIt) {
  Declare(SmallJob(4096, 1));
  test_.buffers[0].fill.emplace();
  EXPECT_THAT(Applying(Origin::kKernel), ElementsAre("coarse floats"));
}

TEST_F(InputSetsOf, ASourceGoByItsCodeAndNotItsComments) {
  Declare(SmallJob(64, 64));
  variant_.job.source = "// exp\n";
  EXPECT_THAT(Applying(Origin::kCommand), Not(Contains("large exponents")));
  variant_.job.source = "#define E(x) native_exp(x)\n";
  EXPECT_THAT(Applying(Origin::kCommand), Contains("large exponents"));
  EXPECT_GT(std::ranges::max(InputIn("large exponents")), 89);
}

}  // namespace
}  // namespace kcheck::testing
