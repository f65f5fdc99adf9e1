// Seeded inputs, poison and the comparison that the host, the worker and repro.c share.
#include <gmock/gmock.h>

#include <array>
#include <cmath>
#include <set>

#include "core/tensor.h"

namespace kcheck {
namespace {

uint16_t HalfOf(double value) {
  uint16_t bits = 0;
  KcStore(KC_HALF, &bits, 0, value);
  return bits;
}

std::set<double> Drawn(ElementType type, const Fill& fill) {
  const std::vector<double> values = ToDoubles(Materialize({type, {2000}}, fill));
  return {values.begin(), values.end()};
}

TEST(Half, EveryValueReadsBackAndTiesGoToEven) {
  const std::array<uint16_t, 3> known = {0x3c00, 0x7bff, 0x0001};
  EXPECT_EQ(KcLoad(KC_HALF, known.data(), 0), 1);
  EXPECT_EQ(KcLoad(KC_HALF, known.data(), 1), 65504);
  EXPECT_EQ(KcLoad(KC_HALF, known.data(), 2), 0x1p-24);
  for (uint16_t bits = 0; bits < 0x7bff; ++bits) {
    const uint16_t next = bits + 1;
    const double value = KcLoad(KC_HALF, &bits, 0), middle = (value + KcLoad(KC_HALF, &next, 0)) / 2;
    ASSERT_EQ(HalfOf(-value), bits | 0x8000);
    ASSERT_EQ(HalfOf(middle), bits % 2 == 0 ? bits : next);
    ASSERT_EQ(HalfOf(std::nextafter(middle, INFINITY)), next);
  }
  EXPECT_EQ(HalfOf(65519.9), 0x7bff);
  EXPECT_EQ(HalfOf(65520), 0x7c00);
}

TEST(Uniform, ReachesBothEndsAndStaysOnItsGrid) {
  EXPECT_EQ(Drawn(ElementType::kChar, {.low = -2, .high = 1}), (std::set<double>{-2, -1, 0, 1}));
  EXPECT_EQ(Drawn(ElementType::kFloat, {.low = -0.6, .high = 1, .step = 0.5}),
            (std::set<double>{-0.5, 0.5, 1}));
  EXPECT_EQ(Drawn(ElementType::kFloat, {.low = 0, .high = 0}), (std::set<double>{0}));
}

TEST(Uniform, StaysInRangeForEveryTypeAndFollowsItsSeed) {
  for (int index = 0; index <= KC_DOUBLE; ++index) {
    const auto type = static_cast<ElementType>(index);
    const double high = type == ElementType::kDouble ? 1.7e308 : SizeOf(type) == 8 ? 9e18 : 127;
    const std::set<double> values = Drawn(type, {.low = IsUnsigned(type) ? 3 : -high, .high = high});
    EXPECT_GE(*values.begin(), IsUnsigned(type) ? 3 : -high) << Name(type);
    EXPECT_LE(*values.rbegin(), high) << Name(type);
    EXPECT_GT(values.size(), 100) << Name(type);
  }
  EXPECT_EQ(Drawn(ElementType::kFloat, {.seed = 1}), Drawn(ElementType::kFloat, {.seed = 1}));
  EXPECT_NE(Drawn(ElementType::kFloat, {.seed = 1}), Drawn(ElementType::kFloat, {.seed = 2}));
}

TEST(Compare, CountsWrongAndUnwrittenElements) {
  for (const KcPoison poison : {KC_POISON_NAN, KC_POISON_HIGH, KC_POISON_LOW}) {
    std::array<float, 5> actual{}, low{}, high{1, 1, 1, 1, 1};
    float marker = 0;
    KcFillPoison(KC_FLOAT, &marker, 1, poison, 3);
    const auto compare = [&] {
      return KcCompare(KC_FLOAT, 5, actual.data(), low.data(), high.data(), &marker);
    };
    EXPECT_EQ(compare().wrong, 0);
    actual = {1.5F, 0, -2, 1, 0};
    EXPECT_EQ(compare().wrong, 2);
    EXPECT_EQ(compare().worst, 2);
    KcFillPoison(KC_FLOAT, &actual[3], 2, poison, 3);
    EXPECT_EQ(compare().unwritten, 2);
    EXPECT_EQ(compare().first_unwritten, 3);
  }
}

TEST(Compare, AcceptsNanOnlyWhereTheRangeDoes) {
  const auto accepts = [](double value, double low, double high) {
    return KcAccepts(KC_DOUBLE, &value, &low, &high, 0) != 0;
  };
  EXPECT_FALSE(accepts(NAN, -INFINITY, INFINITY));
  EXPECT_TRUE(accepts(NAN, NAN, NAN));
  EXPECT_FALSE(accepts(0, NAN, NAN));
  EXPECT_TRUE(accepts(-5, NAN, 1));
  EXPECT_FALSE(accepts(2, NAN, 1));
}

TEST(Compare, TellsLongsApartThatDoublesCannot) {
  const int64_t expected = int64_t{1} << 60, actual = expected + 1;
  EXPECT_EQ(KcCompare(KC_LONG, 1, &actual, &expected, &expected, nullptr).wrong, 1);
}

}  // namespace
}  // namespace kcheck
