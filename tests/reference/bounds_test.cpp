// What a bound admits, and what it does not.
#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "reference/extremes.h"
#include "tests/reference/tensors.h"

namespace kcheck::testing {
namespace {

using reference::Arithmetic;

double UlpsAbove(double value, int ulps) {
  auto moved = static_cast<float>(value);
  while (ulps-- > 0) moved = std::nextafter(moved, INFINITY);
  return moved;
}

double SumInFloat(const std::vector<double>& terms) {
  return std::accumulate(terms.begin(), terms.end(), 0.0F,
                         [](float sum, double term) { return sum + static_cast<float>(term); });
}

TEST(Bounds, ASumIsRightInAnyOrder) {
  std::vector<double> terms = ToDoubles(Materialize({ElementType::kFloat, {4000}}, {.seed = 1}));
  const Ranges sum({"reduce_sum"}, {Row(terms)});
  const double plain = SumInFloat(terms);
  std::ranges::sort(terms);
  EXPECT_NE(SumInFloat(terms), plain);
  EXPECT_TRUE(sum.Accept({plain}));
  EXPECT_TRUE(sum.Accept({SumInFloat(terms)}));
  EXPECT_FALSE(sum.Accept({plain - terms.back()}));
}

TEST(Bounds, ExactInputsShowALostTermThatTheBoundOfALongSumHides) {
  const TensorType type = {ElementType::kFloat, {1, 100'000}};
  const auto hides_last_term = [&](const Fill& fill) {
    const Tensor input = Materialize(type, fill);
    std::vector<double> terms = ToDoubles(input);
    const Ranges sum({"reduce_sum"}, {input});
    EXPECT_TRUE(sum.Accept({SumInFloat(terms)}));
    terms.pop_back();
    return sum.Accept({SumInFloat(terms)});
  };
  const Fill stated = {.low = 0, .high = 1, .seed = 1};
  const Fill exact =
      reference::ExactFills({"reduce_sum", {}, {type}}, {stated}, {}).value_or(std::vector{stated})[0];
  EXPECT_TRUE(hides_last_term(stated));
  EXPECT_FALSE(hides_last_term(exact));
  EXPECT_GE(exact.low, stated.low);
  EXPECT_LE(exact.high, stated.high);
}

TEST(Bounds, AMinimumIsAlsoRunWithEachEndWinning) {
  const Operation least = {"reduce_min", {}, {{ElementType::kFloat, {9}}}};
  const std::vector<Fill> fills = reference::WinningFills(least, {{.seed = 1}});
  ASSERT_EQ(fills.size(), 2);
  const std::vector<double> last = ToDoubles(Materialize(least.inputs[0], fills[0]));
  const std::vector<double> first = ToDoubles(Materialize(least.inputs[0], fills[1]));
  EXPECT_EQ(std::ranges::min_element(last), last.end() - 1);
  EXPECT_EQ(std::ranges::min_element(first), first.begin());
}

TEST(Bounds, ABuiltInHasTheUlpsOfTheSpecification) {
  const double sine = std::sin(1.5);  // Just under 1, where a relative bound is two ulps for each.
  const Ranges full({"sin"}, {Row({1.5})});
  EXPECT_TRUE(full.Accept({UlpsAbove(sine, 4)}));
  EXPECT_FALSE(full.Accept({UlpsAbove(sine, 12)}));
  EXPECT_TRUE(Ranges({"sin"}, {Row({1.5})}, {.relaxed = true}).Accept({sine + 0x1p-11}));
}

TEST(Bounds, EachLicenceWidensTheBound) {
  const auto width = [](const char* name, const Arithmetic& arithmetic) {
    return Ranges({name}, {Row({0.1, 0.7, 0.3, 0.9, 0.6, 0.2, 0.8, 0.45})}, arithmetic).Width();
  };
  EXPECT_GT(width("log", {.embedded = true}), width("log", {}));
  EXPECT_GT(width("reduce_sum", {.rounds_to_zero = true}), width("reduce_sum", {}));
  EXPECT_GT(width("reduce_sum", {.method = {.half_storage = true}}), width("reduce_sum", {}));
  EXPECT_GT(width("reduce_sum", {.method = {.half_storage = true, .half_arithmetic = true}}),
            width("reduce_sum", {.method = {.half_storage = true}}));
}

TEST(Bounds, WinogradsBoundStillShowsALostChannel) {
  const Tensor x = Materialize({ElementType::kFloat, {1, 256, 6, 6}}, {.seed = 1});
  const Tensor w = Materialize({ElementType::kFloat, {1, 256, 3, 3}}, {.seed = 2});
  const auto width = [&](const Method& method) {
    return Ranges({"conv"}, {x, w}, {.method = method}).Width();
  };
  EXPECT_GT(width({.winograd = 4}), width({}));
  // One channel adds about 1 to an output.
  EXPECT_LT(width({.half_storage = true, .winograd = 4}), 0.2);
}

TEST(Bounds, TheDeviceAndTheOptionsGiveTheLicences) {
  Profile device;
  device.single_fp_config = 0b111;
  EXPECT_FALSE(reference::ArithmeticOf(device, "").flushes_denormals);
  EXPECT_FALSE(reference::ArithmeticOf(device, "-cl-mad-enable").relaxed);
  const Arithmetic fast = reference::ArithmeticOf(device, "-w -cl-fast-relaxed-math");
  EXPECT_TRUE(fast.relaxed && fast.finite_only && fast.flushes_denormals && !fast.rounds_to_zero);
  device.profile = "EMBEDDED_PROFILE";
  device.single_fp_config.reset();
  const Arithmetic least = reference::ArithmeticOf(device, "");
  EXPECT_TRUE(least.embedded && least.rounds_to_zero && least.flushes_denormals);
}

TEST(Bounds, ADenormalMayBeZeroOnlyWhereTheDeviceFlushes) {
  const std::vector inputs = {Row({0x1p-100}), Row({0x1p-30})};
  EXPECT_FALSE(Ranges({"mul"}, inputs).Accept({0}));
  EXPECT_TRUE(Ranges({"mul"}, inputs, {.flushes_denormals = true}).Accept({0}));
}

TEST(Bounds, IntegersAreExactPastADoublesDigits) {
  const auto longs = [](int64_t value) {
    return Tensor{{ElementType::kLong, {1}}, MakeBlob({reinterpret_cast<const char*>(&value), sizeof value})};
  };
  const std::vector inputs = {longs(int64_t{1} << 60), longs(1)};
  const Accepted sum = reference::Expect({"add", {}, {inputs[0].type, inputs[1].type}}, inputs,
                                         {ElementType::kLong}, {}, {})[0];
  EXPECT_EQ(*sum.low, *longs((int64_t{1} << 60) + 1).data);
  EXPECT_EQ(*sum.high, *sum.low);
}

TEST(SpecialValues, NanAndInfinityAreRightOnlyWhereTheyAreTheAnswer) {
  const Ranges quotients({"div"}, {Row({0, -1, 1}), Row({0, 0, 2})});
  EXPECT_TRUE(quotients.Accept({NAN, -INFINITY, 0.5}));
  EXPECT_FALSE(quotients.Accept({0, -INFINITY, 0.5}));
  EXPECT_FALSE(quotients.Accept({NAN, INFINITY, 0.5}));
  EXPECT_FALSE(quotients.Accept({NAN, -3e38, 0.5}));
  EXPECT_FALSE(quotients.Accept({NAN, -INFINITY, NAN}));
}

TEST(SpecialValues, FiniteMathFreesOnlyWhatIsNotFinite) {
  const Ranges quotients({"div"}, {Row({1, 1}), Row({0, 2})}, {.finite_only = true});
  EXPECT_TRUE(quotients.Accept({7, 0.5}));
  EXPECT_FALSE(quotients.Accept({7, 7}));
}

TEST(SpecialValues, AMaximumMayPassANanOnOrDropIt) {
  const Ranges largest({"reduce_max"}, {Row({1, NAN, 3})});
  EXPECT_TRUE(largest.Accept({NAN}));
  EXPECT_TRUE(largest.Accept({3}));
  EXPECT_FALSE(largest.Accept({4}));
}

TEST(SpecialValues, TheZerosAreEqualButAnInputsSignCounts) {
  EXPECT_TRUE(Ranges({"relu"}, {Row({-1})}).Accept({-0.0}));
  EXPECT_TRUE(Ranges({"reciprocal"}, {Row({-0.0})}).Accept({-INFINITY}));
  EXPECT_FALSE(Ranges({"reciprocal"}, {Row({-0.0})}).Accept({INFINITY}));
}

TEST(SpecialValues, AnOverflowInHalfIsWrong) {
  const Ranges product({"mul"}, {Row({300}), Row({400})}, {.method = {.half_storage = true}});
  EXPECT_TRUE(product.Accept({120'000}));
  EXPECT_FALSE(product.Accept({INFINITY}));
}

TEST(Ties, EqualKeysMayComeInAnyOrder) {
  const Ranges sorted({"sort"}, {Row({5, 1, 5, 3})});
  EXPECT_TRUE(sorted.Accept({1, 3, 5, 5}));
  EXPECT_TRUE(sorted.Accept({1, 3, 0, 2}, 1));
  EXPECT_TRUE(sorted.Accept({1, 3, 2, 0}, 1));
  EXPECT_FALSE(sorted.Accept({3, 1, 0, 2}, 1));
}

TEST(Ties, EitherOfTwoBoxesOfOneScoreMaySuppressTheOther) {
  const Operation nms = {"nms", {{"max_output", Shape{3}}}};
  const Tensor boxes = Floats({1, 3, 4}, {0, 0, 1, 1, 0, 0, 1, 0.9, 5, 5, 6, 6});
  const Ranges tied(nms, {boxes, Row({0.5, 0.5, 0.2})});
  EXPECT_TRUE(tied.Accept({0, 2, -1}));
  EXPECT_TRUE(tied.Accept({1, 2, -1}));
  EXPECT_FALSE(tied.Accept({0, 1, 2}));
  EXPECT_FALSE(Ranges(nms, {boxes, Row({0.6, 0.5, 0.2})}).Accept({1, 2, -1}));
}

TEST(Ties, AnyOfHundredsOfTiedBoxesMayWin) {
  constexpr int64_t kBoxes = 600;
  std::vector<double> corners;
  for (int64_t box = 0; box < kBoxes; ++box)
    corners.insert(corners.end(), {box % 2 * 2.0, 0, box % 2 * 2.0 + 1, 1});
  std::vector<double> scores(kBoxes, 0.5);
  scores[0] = 0.9;
  // The best suppresses every even box, and any odd one the rest.
  const Ranges tied({"nms", {{"max_output", Shape{3}}}},
                    {FromDoubles({ElementType::kFloat, {1, kBoxes, 4}}, corners),
                     FromDoubles({ElementType::kFloat, {1, kBoxes}}, scores)});
  for (const double winner : {1, 301, 599}) EXPECT_TRUE(tied.Accept({0, winner, -1})) << winner;
  EXPECT_FALSE(tied.Accept({1, 0, -1}));
}

TEST(Ties, AnOverlapAtTheThresholdMayGoEitherWay) {
  const auto kept = [](double height) {
    return Ranges({"nms", {{"max_output", Shape{2}}}},
                  {Floats({1, 2, 4}, {0, 0, 1, 1, 0, 0, 1, height}), Row({0.9, 0.8})});
  };
  EXPECT_TRUE(kept(0.5).Accept({0, 1}));
  EXPECT_TRUE(kept(0.5).Accept({0, -1}));
  EXPECT_FALSE(kept(0.501).Accept({0, 1}));
  EXPECT_FALSE(kept(0.499).Accept({0, -1}));
}

}  // namespace
}  // namespace kcheck::testing
