#include "devices/emulator/byte_set.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <random>
#include <set>

namespace kcheck::emulator {
namespace {

TEST(ByteSet, AgreesWithAPlainSet) {
  std::mt19937 random(11);
  const auto draw = [&](std::set<uint64_t>& plain) {
    const uint64_t begin = 1000 + random() % 200, end = begin + 1 + random() % 400;
    const bool is_dense = random() % 3 == 0;
    ByteSet set = is_dense ? ByteSet(begin, end) : ByteSet::Within(begin, end);
    for (unsigned piece = is_dense ? 1 : random() % 5; piece > 0; --piece) {
      const uint64_t first = is_dense ? begin : begin + random() % (end - begin);
      const uint64_t size = is_dense ? end - begin : 1 + random() % (end - first);
      if (!is_dense) set.Add(first, size);
      for (uint64_t at = first; at < first + size; ++at) plain.insert(at);
    }
    set.Seal();
    return set;
  };
  for (int round = 0; round < 2000; ++round) {
    std::set<uint64_t> left, right;
    const ByteSet a = draw(left), b = draw(right);
    const auto common = std::ranges::find_if(left, [&](uint64_t at) { return right.contains(at); });
    ASSERT_EQ(a.FirstInCommon(b), common != left.end() ? std::optional(*common) : std::nullopt) << round;
    ASSERT_EQ(a.Includes(b), std::ranges::includes(left, right)) << round;
    ASSERT_EQ(a.empty(), left.empty()) << round;
  }
}

}  // namespace
}  // namespace kcheck::emulator
