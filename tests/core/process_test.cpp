// Child processes and whole files.
#include "core/process.h"

#include <gmock/gmock.h>

#include "core/error.h"
#include "core/text.h"

namespace kcheck {
namespace {

constexpr double kAmple = 120;

Finished Shell(const std::string& script, double timeout = kAmple) {
  return RunToEnd({{"sh", "-c", script}}, timeout);
}

TEST(Process, ReportsHowItEnded) {
  const Finished finished = Shell("echo out; echo err >&2; exit 7");
  EXPECT_EQ(finished.output + finished.errors + Describe(finished.exit), "out\nerr\nexited with status 7");
  EXPECT_EQ(Describe(Shell("kill -ABRT $$").exit), "died of SIGABRT");
  EXPECT_EQ(Describe(Shell("sleep 1000", 0.05).exit), "did not finish in time");
}

TEST(Process, AMissingProgramIsAnError) {
  if (std::getenv("QEMU_CPU") != nullptr)
    GTEST_SKIP() << "qemu makes vfork a fork, so posix_spawn sees no error";
  EXPECT_THROW(RunToEnd({{"kcheck-no-such-program"}}, kAmple), ToolError);
}

TEST(Process, PassesMoreThanAPipeHoldsBothWays) {
  const std::string input(3 << 20, 'x');
  EXPECT_TRUE(RunToEnd({{"cat"}}, kAmple, input).output == input);
  EXPECT_TRUE(RunToEnd({{"true"}}, kAmple, input).exit.ok());
}

TEST(Process, KeepsBothEndsOfEndlessErrors) {
  const std::string errors = Shell("(echo first; yes | head -c 3000000; echo last) >&2").errors;
  EXPECT_TRUE(errors.starts_with("first\n") && errors.ends_with("last\n"));
  EXPECT_LT(errors.size(), 1'500'000);
}

TEST(Process, RunsInItsFolderWithItsVariables) {
  const TemporaryFolder folder;
  WriteFile(folder.path() / "a", "text ");
  EXPECT_EQ(RunToEnd({{"sh", "-c", "cat a; echo $HOME"}, folder.path(), {{"HOME", "b c"}}}, kAmple).output,
            "text b c\n");
}

TEST(Process, TakesItsOwnChildrenAlong) {
  Child child({{"sh", "-c", "sleep 1000 & echo"}});
  EXPECT_TRUE(child.Wait(After(kAmple)).ok());
  // The pipe closes only once `sleep`, which shares it, is gone.
  std::string output(2, '\0');
  EXPECT_EQ(child.Read(output.data(), output.size(), After(kAmple)), Child::Io::kClosed);
}

TEST(Process, QuotedWordsSurviveAShell) {
  for (const std::string word : {"", "a b", "it's", "$HOME`id`", "~", "*", "a\nb", "\\", "a=b", "-n"}) {
    EXPECT_EQ(Shell("printf %s " + ShellQuote(word)).output, word);
  }
}

TEST(Files, ReadsWindowsTextAndRefusesPastTheLimit) {
  const TemporaryFolder folder;
  const Path path = folder.path() / "new" / "a";
  WriteFile(path, "\xEF\xBB\xBFx\r\ny");
  EXPECT_EQ(ReadTextFile(path), "x\ny");
  EXPECT_THROW(ReadFile(path, 6), InputError);
  EXPECT_THROW(ReadFile("/dev/zero", 100'000), InputError);
  EXPECT_THROW(ReadTextFile(folder.path()), InputError);
  EXPECT_THROW(WriteFile(path / "b", ""), ToolError);
}

}  // namespace
}  // namespace kcheck
