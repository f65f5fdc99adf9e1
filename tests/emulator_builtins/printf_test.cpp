#include <gtest/gtest.h>

#include <array>

#include "devices/emulator/builtins_contract.h"

namespace kcheck::emulator {
namespace {

template <typename T, size_t kLanes>
std::optional<std::string> Printed(std::string_view format, const std::array<T, kLanes>& lanes,
                                   bool is_float = std::is_floating_point_v<T>) {
  const PrintfArgument argument{is_float, kLanes, sizeof(T),
                                reinterpret_cast<const std::byte*>(lanes.data())};
  return FormatPrintf(format, {&argument, 1});
}

TEST(Printf, PrintsVectorsLaneByLane) {
  EXPECT_EQ(Printed("f4 = %2.2v4hlf\n", std::array{1.0f, 2.0f, 3.0f, 4.0f}), "f4 = 1.00,2.00,3.00,4.00\n");
  EXPECT_EQ(Printed("%#v2hhx", std::array<uint8_t, 2>{0xfa, 0xfb}), "0xfa,0xfb");
  EXPECT_EQ(Printed("%v2hd", std::array<int16_t, 2>{-1, 7}), "-1,7");
  EXPECT_EQ(Printed("%v2hg", std::array<uint16_t, 2>{0x3c00, 0xc100}, true), "1,-2.5");
}

TEST(Printf, NarrowsAScalarToItsLength) {
  EXPECT_EQ(Printed("%hhd%%", std::array{255}), "-1%");
  EXPECT_EQ(Printed("%-5u|", std::array{-1}), "4294967295|");
  EXPECT_EQ(Printed("%+ld", std::array{int64_t{1} << 40}), "+1099511627776");
}

TEST(Printf, RefusesAFormatThatDoesNotFit) {
  for (const char* format : {"%f", "%v2d", "%d %d", "%s", "%n", "%*d", "%"}) {
    EXPECT_EQ(Printed(format, std::array{1}), std::nullopt) << format;
  }
}

}  // namespace
}  // namespace kcheck::emulator
