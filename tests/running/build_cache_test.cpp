#include "devices/build_cache.h"

#include <gmock/gmock.h>

namespace kcheck {
namespace {

TEST(BuildCache, AnyChangeOfSourceOptionsDeviceOrDriverMisses) {
  const TemporaryFolder folder;
  const BuildCache cache(folder.path());
  cache.Store({"s", "o"}, {.name = "d", .driver_version = "1"}, "binary");
  EXPECT_EQ(*cache.Find({"s", "o"}, {.name = "d", .driver_version = "1"}), "binary");
  EXPECT_FALSE(cache.Find({"t", "o"}, {.name = "d", .driver_version = "1"}));
  EXPECT_FALSE(cache.Find({"s", "p"}, {.name = "d", .driver_version = "1"}));
  EXPECT_FALSE(cache.Find({"s", "o"}, {.name = "e", .driver_version = "1"}));
  EXPECT_FALSE(cache.Find({"s", "o"}, {.name = "d", .driver_version = "2"}));
}

TEST(BuildCache, ADamagedEntryMisses) {
  const TemporaryFolder folder;
  const BuildCache cache(folder.path());
  cache.Store({"s"}, {}, "binary");
  std::filesystem::resize_file(std::filesystem::directory_iterator(folder.path() / "programs")->path(), 34);
  EXPECT_FALSE(cache.Find({"s"}, {}));
}

TEST(BuildCache, TrimmingDropsWhatWasUsedLongestAgo) {
  const TemporaryFolder folder;
  const BuildCache cache(folder.path());
  const Path old = cache.PoclFolder() / "AB/old/program.bc";
  WriteFile(old, std::string(1000, 'x'));
  std::filesystem::last_write_time(old, std::filesystem::last_write_time(old) - std::chrono::hours(1));
  cache.Store({"s"}, {}, std::string(1000, 'x'));
  cache.Trim(1500);
  EXPECT_FALSE(std::filesystem::exists(old));
  EXPECT_TRUE(cache.Find({"s"}, {}));
}

}  // namespace
}  // namespace kcheck
