// What two devices' runs of one launch may differ by, with no device.
#include "harness/capture/against/allowance.h"

#include <gmock/gmock.h>

#include <cmath>
#include <random>

#include "core/patch.h"

namespace kcheck::capture {
namespace {

using testing::ElementsAre;

ColumnValues OneColumn(ElementType type, const std::vector<double>& values) {
  return {FromDoubles({type, {std::ssize(values)}}, values)};
}

Allowance AllowanceRound(const ColumnValues& values) {
  return {{{0, values[0].type.element}}, values, false};
}

Shape WrongOnes(const Allowance& allowance, const ColumnValues& one, const ColumnValues& other) {
  const std::vector<Mismatch> mismatches = allowance.Compare(one, other);
  return mismatches.empty() ? Shape() : mismatches[0].wrong;
}

std::string PatchBetween(const std::string& before, const std::string& after) {
  return MakePatch(
      after, [&](size_t at, std::string_view chunk) { return before.substr(at, chunk.size()) != chunk; });
}

TEST(AllowanceTest, OnlyLastDigitsAndLikeSpecialValuesAgreeUnmeasured) {
  const ColumnValues one = OneColumn(ElementType::kFloat, {1, 2, 3, NAN, INFINITY, INFINITY, 4, 0.0});
  const ColumnValues other =
      OneColumn(ElementType::kFloat, {1.000001, 2.01, 3, -NAN, INFINITY, -INFINITY, NAN, -0.0});
  EXPECT_THAT(WrongOnes(AllowanceRound(one), one, other), ElementsAre(5, 6, 1));
}

TEST(AllowanceTest, ATraitIsExcusedOnlyWhileItIsSmallBesideTheOutput) {
  const ColumnValues kept = OneColumn(ElementType::kFloat, {1, 1, 0.001, 0.5});
  const ColumnValues flushed = OneColumn(ElementType::kFloat, {1, 1, 0, 0});
  Allowance allowance = AllowanceRound(kept);
  allowance.AddTraits(kept, flushed);
  EXPECT_THAT(WrongOnes(allowance, kept, flushed), ElementsAre(3));
}

TEST(AllowanceTest, AJumpExcusesAFewOfItsSizeAndNoLargerOne) {
  std::vector<double> levels(100, 7), moved = levels;
  std::fill_n(moved.begin(), 40, 8);
  const ColumnValues usual = OneColumn(ElementType::kInt, levels);
  Allowance allowance = AllowanceRound(usual);
  levels[90] = 6;
  EXPECT_THAT(WrongOnes(allowance, usual, OneColumn(ElementType::kInt, levels)), ElementsAre(90));
  allowance.SetSpread(usual, {usual, usual, OneColumn(ElementType::kInt, moved)});
  EXPECT_TRUE(allowance.Admits(usual, OneColumn(ElementType::kInt, levels)));
  levels[91] = 12;
  EXPECT_THAT(WrongOnes(allowance, usual, OneColumn(ElementType::kInt, levels)), ElementsAre(91));
  std::fill_n(levels.begin() + 50, 50, 8);
  EXPECT_FALSE(allowance.Admits(usual, OneColumn(ElementType::kInt, levels)));
}

TEST(WrittenElementsTest, AStructsFieldsAreColumnsAndItsPaddingIsNone) {
  const std::string before(3000, '\0');
  std::string one = before, other = before;
  one[1020 + 4] = 1;    // The int of a struct that lies across two chunks.
  other[2400 + 2] = 1;  // Padding.
  other[2400] = 9;
  const Mirrors mirrors = {std::make_shared<Mirror>(before.size())};
  const Layout layout{12, {{0, ElementType::kUchar}, {4, ElementType::kInt}, {8, ElementType::kFloat}}};
  const WrittenElements elements(mirrors, {{.layout = layout}}, {PatchBetween(before, one)},
                                 {PatchBetween(before, other)});
  ASSERT_EQ(elements.columns().size(), 2);
  EXPECT_THAT(elements.columns()[0].offsets, ElementsAre(2400));
  EXPECT_THAT(elements.columns()[1].offsets, ElementsAre(1024));
  const ColumnValues values = elements.Read({PatchBetween(before, other)});
  EXPECT_EQ(values[0].at(0), 9);
  EXPECT_EQ(values[1].at(0), 0);
}

TEST(MirrorTest, ACopyOfAnyAgeCatchesUpAndNoCutPatchIsTaken) {
  std::mt19937 random(1);
  for (const size_t size : {1, 1024, 5000, 70000}) {
    Mirror mirror(size);
    std::string truth(size, '\0'), copy = truth;
    uint64_t version = 0;
    for (int step = 0; step < 100; ++step) {
      for (size_t i = random() % 4; i > 0; --i) truth[random() % size] = static_cast<char>(random());
      const std::string patch = PatchBetween(mirror.bytes(), truth);
      ASSERT_TRUE(IsPatch(patch, size));
      ASSERT_TRUE(patch.empty() || !IsPatch(patch.substr(0, patch.size() - 1), size));
      mirror.Apply(patch);
      if (random() % 5 != 0) continue;
      ApplyPatch(mirror.PatchSince(std::exchange(version, mirror.version())), copy);
      ASSERT_EQ(copy, truth);
    }
  }
}

}  // namespace
}  // namespace kcheck::capture
