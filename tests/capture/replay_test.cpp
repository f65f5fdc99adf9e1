// Programs that work: their captures are faithful, and replay with no false alarm.
#include <fmt/core.h>

#include "tests/capture/sandbox.h"

namespace kcheck {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using Captured = CaptureSandbox;

Words BuffersOf(const std::vector<Test>& tests) {
  Words lines;
  for (const Test& test : tests) {
    lines.push_back(test.name + ":");
    for (const BufferSpec& buffer : test.buffers) {
      lines.back() += fmt::format(" {} {} {}{}", Name(buffer.role), buffer.name, Name(buffer.element),
                                  ToString(Evaluate(buffer.shape, {})));
    }
  }
  return lines;
}

TEST_F(Captured, EveryKindOfArgumentReplaysOnTwoDrivers) {
  const Finished captured = Capture({"tour"});
  ASSERT_TRUE(captured.exit.ok()) << captured.errors;
  EXPECT_EQ(captured.output, Run({BuiltFile("capture_scenarios"), "tour"}).output);
  EXPECT_THAT(captured.errors, HasSubstr("13 launches; 9 tests"));
  EXPECT_THAT(
      BuffersOf(Tests()),
      ElementsAre("scale: in x float[256] out y float[256]", "add: inout a float[256] in b float[256]",
                  "add-2: in a float[768] out c float[256]", "block_sum: in x float[256] out y float[8]",
                  "every_other: inout y float[512]",
                  "structs: in x float[256] inout items uint[1024] inout points float[1024]",
                  "histogram: in x float[256] inout bins int[4]",
                  "compact-any-order: in x float[256] inout kept float[256] inout count int[1]",
                  "shift: in from float[4, 16, 4] out to uchar[4, 16, 4]"));
  EXPECT_THAT(ReadTextFile(out_ / "case.yaml"), testing::Not(HasSubstr(folder_.path().string())));
  const Path moved = folder_.path() / "moved";
  std::filesystem::rename(std::exchange(out_, moved), moved);
  ExpectCheckedPasses(9);
  ExpectCheckedPasses(9, "oclgrind");

  // The references are no blank cheque: a small slip in each kernel shows.
  const Path sources = std::get<SourceText>(Tests()[0].subject).folder;
  std::string source = ReadTextFile(sources / "kernels.cl");
  for (const auto& [right, wrong] : std::map<std::string, std::string>{{"= SCALE(", "= 1.001f * SCALE("},
                                                                       {"= sin(", "= 1.001f * sin("},
                                                                       {"- 2, 1L", "- 2.001f, 1L"},
                                                                       {"* 4)", "* 3.9f)"},
                                                                       {"> 0.5f", "> 0.6f"},
                                                                       {"at + 1", "at"}}) {
    source = ReplaceAll(source, right, wrong);
  }
  WriteFile(sources / "kernels.cl", source);
  Words failed;
  for (const auto& [name, result] : Replay("oclgrind")) {
    if (result.at("status") == "fail") failed.push_back(name);
  }
  EXPECT_THAT(failed,
              ElementsAre("compact-any-order", "every_other", "histogram", "scale", "shift", "structs"));
}

TEST_F(Captured, Clblast) {
  ASSERT_TRUE(CaptureProgram({BuiltFile("capture_clblast")}).exit.ok());
  ExpectCheckedPasses(3);
}

TEST_F(Captured, ThreadsQueuesAndChildProcesses) {
  const Finished captured =
      CaptureProgram({"sh", "-c", "[ -n '[a,b]' ] && { $0 threads & $0 simple 96; $0 simple; wait; }; exit 7",
                      BuiltFile("capture_scenarios")});
  EXPECT_EQ(captured.exit.code, 7);
  EXPECT_THAT(captured.errors, HasSubstr("202 launches; 4 tests"));
  // Two inputs and four outputs.
  EXPECT_EQ(std::distance(std::filesystem::directory_iterator(out_ / "data"), {}), 6);
  ExpectCheckedPasses(4);
}

TEST_F(Captured, ALaunchThatWaitsForItsOwnThread) {
  EXPECT_EQ(Capture({"user-event"}).output, Run({BuiltFile("capture_scenarios"), "user-event"}).output);
  ExpectCheckedPasses(1);
}

TEST_F(Captured, ALinkedProgram) {
  ASSERT_TRUE(Capture({"linked"}).exit.ok());
  ExpectCheckedPasses(1);
}

TEST_F(Captured, ABinaryOnlyWhereItsSourceWasSeen) {
  const std::string binary = Capture({"binary"}).output;
  ExpectCheckedPasses(1);
  EXPECT_THAT(Capture({"binary", "stored"}, {}, binary).errors,
              HasSubstr("not replayable: twice: its program was loaded from a binary; empty"));
  EXPECT_EQ(Replay().at("twice").at("status"), "skip");
}

TEST_F(Captured, WhatCannotBeReplayedIsListed) {
  EXPECT_THAT(Capture({"svm"}).errors, HasSubstr("not replayable: twice: it uses shared virtual memory"));
  EXPECT_THAT(Capture({"simple"}, {"--max-data", "0.0025"}).errors, HasSubstr("raise --max-data"));
  EXPECT_THAT(Capture({"repeat", "-100"}).errors, HasSubstr("left out: 36 launches of spin"));
}

TEST_F(Captured, ThroughTheStandInForTheLoader) {
  const Finished captured = Capture({"simple"}, {"--stand-in", "libOpenCL.so.1"});
  EXPECT_TRUE(captured.errors.starts_with("kcheck capture: 1 launch;")) << captured.errors;
  ExpectCheckedPasses(1);
}

// Oclgrind's runtime is a whole driver with no loader, as a board's is.
TEST_F(Captured, OnABoardThatOpensItsVendorsLibraryAndConvertedElsewhere) {
  std::filesystem::create_symlink(OCLGRIND_RUNTIME, folder_.path() / "libmali.so");
  environment_["LD_LIBRARY_PATH"] = folder_.path();
  const Path recording = folder_.path() / "recording";
  const Finished recorded = Run({BuiltFile("kcheck-record"), recording, "--", BuiltFile("capture_by_name"),
                                 "libmali.so", BuiltFile("libcapture_scenarios_module.so"), "simple"});
  ASSERT_TRUE(recorded.exit.ok()) << recorded.errors;
  environment_.clear();
  ASSERT_TRUE(Run({BuiltFile("kcheck"), "capture", "--from", recording, "--out", out_}).exit.ok());
  EXPECT_THAT(ReadTextFile(out_ / "case.yaml"), HasSubstr("Oclgrind"));
  ExpectCheckedPasses(1);
}

TEST_F(Captured, UnderAProfileTheProgramSeesTheBoard) {
  WriteFile(folder_.path() / "b.yaml",
            "{name: Board, type: gpu, max_work_group_size: 32, extensions: [cl_khr_icd]}");
  EXPECT_EQ(Capture({"tuned"}, {"--device", folder_.path() / "b.yaml"}).output, "Board 32 no fp64\n");
}

TEST_F(Captured, TheEmulatorTakesThePlaceOfTheBoardsLibrary) {
  const Finished run = CaptureProgram(
      {BuiltFile("capture_by_name"), "libmali.so", BuiltFile("libcapture_scenarios_module.so"), "tuned"},
      {"--device", "mali-t860"});
  EXPECT_THAT(run.output, HasSubstr("Mali-T860 256")) << run.errors;
}

TEST_F(Captured, TheEmulatorsFindingsAreInTheSummary) {
  const Finished run = Capture({"wild", "3"}, {"--device", "mali-g610"});
  EXPECT_THAT(run.errors, HasSubstr("out-of-bounds in kernel poke"));
  EXPECT_EQ(Tests().size(), 2U) << "the faulty launch differs from the first only in its data\n"
                                << run.errors;
}

TEST_F(Captured, ASmallerGroupIsAFixOnlyWhereTheNumbersStillMatch) {
  ASSERT_TRUE(Capture({"folded"}).exit.ok());
  const auto results = Replay("mali-t860");
  EXPECT_EQ(results.at("folded").at("cause"), "work-group-size");
  EXPECT_TRUE(results.at("folded").at("diagnosis").at("fixes").empty());
  EXPECT_THAT(results.at("twice").at("diagnosis").at("fixes").dump(), HasSubstr("\"LOCAL_X\":256"));
}

TEST_F(Captured, AReplayHoldsAnotherDeviceOnlyToWhatMustAgree) {
  EXPECT_THAT(Capture({"loose"}, {"-d", "emulator"}).errors,
              HasSubstr("weaker check: adds: it used an unset value"));
  auto results = Replay("cpu");
  EXPECT_EQ(results.at("spare").at("status"), "pass");
  EXPECT_EQ(results.at("spare").at("numerics"), "checked");
  EXPECT_EQ(results.at("writes").at("status"), "fail");

  const Path source = std::get<SourceText>(Tests()[0].subject).folder / "kernel.cl";
  WriteFile(source, ReplaceAll(ReadTextFile(source), "int i = get_global_id(0); at",
                               "int i = 255 - get_global_id(0); at"));
  results = Replay("emulator");
  EXPECT_EQ(results.at("offsets-any-order").at("status"), "pass");
  EXPECT_EQ(results.at("offsets-any-order").at("numerics"), "unchecked");
}

TEST_F(Captured, AnEditedCaseOrSourceIsNotReplaced) {
  ASSERT_TRUE(Capture({"folded"}).exit.ok());
  const Path source = std::get<SourceText>(Tests()[0].subject).file;
  WriteFile(source, "// mine");
  ASSERT_TRUE(Capture({"folded"}).exit.ok());
  EXPECT_EQ(ReadTextFile(source), "// mine");
  EXPECT_NE(std::get<SourceText>(Tests()[0].subject).file, source);

  const std::string edited = ReadTextFile(out_ / "case.yaml") + "# mine\n";
  WriteFile(out_ / "case.yaml", edited);
  EXPECT_EQ(CaptureProgram({"true"}).exit.code, 2);
  EXPECT_EQ(ReadTextFile(out_ / "case.yaml"), edited);
}

}  // namespace
}  // namespace kcheck
