// The words for a pattern of wrong elements.
#include "reference/mismatch.h"

#include <gmock/gmock.h>

#include <cmath>
#include <functional>

#include "core/text.h"
#include "tests/reference/tensors.h"

namespace kcheck::testing {
namespace {

using ::testing::HasSubstr;
using ::testing::Not;

// `actual` gives each element from its index and all the right values.
std::string Described(const std::function<double(int64_t, const Tensor&)>& actual, double largest = 1) {
  const Tensor right = Materialize({ElementType::kFloat, {1, 3, 18, 18}}, {.low = 0.1, .high = largest});
  std::vector<double> values(right.type.count());
  for (int64_t i = 0; i < std::ssize(values); ++i) values[i] = actual(i, right);
  const Tensor given = Floats(right.type.shape, values);
  return Join(reference::DescribeMismatch("y", given, {right.data, right.data}).details, "\n");
}

std::string WrongWhere(const std::function<bool(int64_t)>& wrong) {
  return Described([&](int64_t i, const Tensor& right) { return right.at(i) + (wrong(i) ? 1 : 0); });
}

TEST(Mismatch, SaysWhereTheWrongElementsLie) {
  EXPECT_EQ(WrongWhere([](int64_t) { return false; }), "");
  EXPECT_THAT(WrongWhere([](int64_t i) { return i == 20; }), HasSubstr("worst: y[0, 0, 1, 2] is "));
  EXPECT_THAT(WrongWhere([](int64_t i) { return i % 18 >= 16; }),
              HasSubstr("only the last tile: indices 16 to 17 of axis 3"));
  EXPECT_THAT(WrongWhere([](int64_t i) { return i / 324 == 1; }),
              HasSubstr("only index 1 of axis 1 (the channels"));
  EXPECT_THAT(WrongWhere([](int64_t i) { return i % 18 % 4 == 3; }),
              HasSubstr("only one lane in 4: indices 3, 7"));
  EXPECT_THAT(WrongWhere([](int64_t i) { return i % 7 == 0; }), Not(HasSubstr("pattern")));
}

TEST(Mismatch, SeesRightValuesInTheWrongPlaces) {
  EXPECT_THAT(Described([](int64_t i, const Tensor& right) {
                return right.at(i / 324 * 324 + i % 18 * 18 + i / 18 % 18);
              }),
              HasSubstr("transposed: the last two axes"));
  EXPECT_THAT(Described([](int64_t i, const Tensor& right) { return right.at(i % 3 * 324 + i / 3); }),
              HasSubstr("the channels are last (NHWC)"));
  EXPECT_THAT(Described([](int64_t i, const Tensor& right) { return right.at((i + 1) % 972); }),
              HasSubstr("the value of the next index on axis 3"));
}

TEST(Mismatch, SeesWhatBecameOfTheValues) {
  const auto in_half = [](int64_t i, const Tensor& right) {
    return FromDoubles({ElementType::kHalf, {}}, std::array{right.at(i)}).at(0);
  };
  const auto overflowing = [](int64_t i, const Tensor& right) {
    return right.at(i) > 65504 ? INFINITY : right.at(i);
  };
  EXPECT_THAT(Described(in_half), HasSubstr("only a half's precision"));
  EXPECT_THAT(Described(overflowing, 1e5), HasSubstr("overflowed in half"));
  EXPECT_THAT(Described([](int64_t i, const Tensor& right) { return right.at(i) / 4; }),
              HasSubstr("0.25 times"));
}

}  // namespace
}  // namespace kcheck::testing
