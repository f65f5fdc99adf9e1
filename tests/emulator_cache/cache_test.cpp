// The emulator's cache of compiled programs, as one process after another finds it.
#include <gmock/gmock.h>
#include <sys/stat.h>

#include <map>

#include "core/emulator_folder.h"
#include "core/files.h"
#include "core/process.h"

namespace kcheck {
namespace {

using testing::HasSubstr;
using testing::SizeIs;

constexpr const char* kStoresValue = "kernel void k(global int* y) { y[get_global_id(0)] = VALUE; }";

class EmulatorCache : public testing::Test {
 protected:
  EmulatorCache() { std::filesystem::create_directory(cache_); }

  std::string Printed(const std::string& options, const std::string& source = kStoresValue,
                      const std::string& board = "plain") const {
    const Finished done =
        RunToEnd({.argv = {KCHECK_BINARY_DIR "/emulator_cache_client", board, options, source},
                  .environment = {{kEmulatorFolderVariable, folder_.path()}}},
                 600);
    EXPECT_TRUE(done.exit.ok()) << done.output << done.errors;
    return done.output;
  }

  // An entry that is written again is another file.
  std::map<Path, ino_t> Entries() const {
    std::map<Path, ino_t> entries;
    for (const auto& entry : std::filesystem::directory_iterator(cache_)) {
      struct stat file {};
      EXPECT_EQ(stat(entry.path().c_str(), &file), 0);
      entries[entry.path()] = file.st_ino;
    }
    return entries;
  }

  const TemporaryFolder folder_;
  const Path cache_ = folder_.path() / kEmulatorCacheLink;
};

TEST_F(EmulatorCache, ASecondProcessCompilesNothing) {
  EXPECT_EQ(Printed("-DVALUE=7"), "7\n");
  const auto entries = Entries();
  EXPECT_THAT(entries, SizeIs(2));  // The program, and its kernel's machine code.
  EXPECT_EQ(Printed("-DVALUE=7"), "7\n");
  EXPECT_EQ(Entries(), entries);
}

TEST_F(EmulatorCache, AKeptProgramGivesTheSameLogAndFindings) {
  const std::string source =
      "#warning careful\nkernel void k(global int* y) { y[256 + get_global_id(0)] = 1; }";
  const std::string first = Printed("", source);
  EXPECT_THAT(first, HasSubstr("2: out-of-bounds"));
  EXPECT_THAT(first, HasSubstr("warning: careful"));
  const auto entries = Entries();
  EXPECT_EQ(Printed("", source), first);
  EXPECT_EQ(Entries(), entries);
}

TEST_F(EmulatorCache, ADamagedEntryIsMadeAgain) {
  EXPECT_EQ(Printed("-DVALUE=7"), "7\n");
  for (const auto& [path, number] : Entries()) {
    const std::string whole = ReadTextFile(path);
    std::string flipped = whole;
    flipped[whole.size() / 2] ^= 1;
    for (const std::string& damaged : {flipped, whole.substr(0, whole.size() / 2), std::string()}) {
      WriteFile(path, damaged);
      EXPECT_EQ(Printed("-DVALUE=7"), "7\n");
      EXPECT_TRUE(ReadTextFile(path) == whole);
    }
  }
}

TEST_F(EmulatorCache, OtherOptionsOrAnotherBoardHaveTheirOwnEntries) {
  EXPECT_EQ(Printed("-DVALUE=7"), "7\n");
  EXPECT_EQ(Printed("-DVALUE=8"), "8\n");
  EXPECT_EQ(Printed("-DVALUE=sizeof(size_t)", kStoresValue, "plain"), "4\n");
  EXPECT_EQ(Printed("-DVALUE=sizeof(size_t)", kStoresValue, "rich"), "8\n");
  EXPECT_EQ(Printed("-DVALUE=7"), "7\n");
}

TEST_F(EmulatorCache, AChangedHeaderIsReadAgain) {
  const std::string source = std::string("#include \"value.h\"\n") + kStoresValue;
  for (const std::string value : {"7", "8", "7"}) {
    WriteFile(folder_.path() / "value.h", "#define VALUE " + value + "\n");
    EXPECT_EQ(Printed("-I" + folder_.path().string(), source), value + "\n");
  }
}

}  // namespace
}  // namespace kcheck
