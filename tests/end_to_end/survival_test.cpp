// Drivers that die or hang, runs that are stopped, and machines that let us down.
#include <csignal>
#include <thread>

#include "tests/end_to_end/cases.h"

namespace kcheck {
namespace {

constexpr std::string_view kSpin = "while (((volatile global float*)x)[0] < 2.0f) {} y[i] = 0;";

class Survival : public ScratchRun {
 protected:
  // Live processes that were started in the scratch folder.
  std::vector<int> Processes() const {
    std::vector<int> found;
    for (const auto& entry : std::filesystem::directory_iterator("/proc")) {
      std::error_code gone;
      const int pid = std::atoi(entry.path().filename().c_str());
      if (pid > 0 && std::filesystem::equivalent(entry.path() / "cwd", At(""), gone)) found.push_back(pid);
    }
    return found;
  }

  static bool Eventually(const std::function<bool()>& holds) {
    for (const Deadline deadline = After(120); !holds();
         std::this_thread::sleep_for(std::chrono::milliseconds(20))) {
      if (Clock::now() > deadline) return false;
    }
    return true;
  }

  // Sends the signal once the first test is in the journal and the second is spinning.
  Exit StopMidway(int signal) {
    Write("case.yaml", MapCase(kRelu) + MapTest("spin", kSpin, "timeout: 600"));
    Child run(InScratch({"sh", "-c", "echo $$ >pid; exec \"$0\" run case.yaml -d cpu -j 1", kKcheck}));
    EXPECT_TRUE(Eventually([&] {
      std::error_code missing;
      return std::filesystem::file_size(At("kcheck-out/results.jsonl"), missing) > 0 && !missing;
    }));
    kill(std::stoi(Read("pid")), signal);
    return run.Wait(After(120));
  }
};

TEST_F(Survival, EachDeathCostsOneVariant) {
  const Ran ran =
      RunCase("tests:\n  - {name: compiler, launch: false, code: '#pragma clang __debug parser_crash'}\n" +
              MapTest("wild", "y[1L << 50] = 0;", "") + MapTest("hangs", kSpin, "timeout: 0.5") +
              MapTest("sound", kRelu, "reference: {op: relu}"));
  EXPECT_THAT(ran.Verdicts(), ElementsAre("fail compiler-crash", "fail crash", "fail timeout", "pass"));
  EXPECT_THAT(Processes(), ElementsAre());
}

TEST_F(Survival, ACompilerThatHangsHasItsOwnDeadline) {
  std::string doubling = "#define M0 1+\n";
  for (int i = 1; i < 40; ++i) doubling += fmt::format("#define M{} M{} M{}\n", i, i - 1, i - 1);
  Write("slow.cl", doubling + "#if M39 1\n#endif\nkernel void k() {}\n");
  const Ran ran = RunCase("tests: [{name: slow, source: slow.cl, launch: false, timeout: 1}]",
                          {"-d", "cpu", "--build-timeout", "2"});
  EXPECT_THAT(ran.Verdicts(), ElementsAre("fail compiler-timeout"));
}

TEST_F(Survival, CtrlCLeavesNoProcessAndKeepsWhatWasDone) {
  EXPECT_EQ(StopMidway(SIGINT).code, 130);
  EXPECT_THAT(Processes(), ElementsAre());
  const kcheck::Run run = ReadResults(At("kcheck-out/results.json"));
  EXPECT_FALSE(run.complete);
  EXPECT_EQ(run.results.size(), 1U);
}

TEST_F(Survival, AKilledRunLeavesNoProcessAndResumes) {
  EXPECT_EQ(StopMidway(SIGKILL).signal, SIGKILL);
  EXPECT_TRUE(Eventually([&] { return Processes().empty(); }));
  EXPECT_FALSE(ReadResults(At("kcheck-out/results.json")).complete);

  const std::vector<std::string> resume = {"run", "case.yaml", "-d", "cpu", "--filter", "map", "--resume"};
  Write("case.yaml", Read("case.yaml"));
  EXPECT_THAT(Kcheck(resume).output, HasSubstr("1 result came from the run"));
  Write("case.yaml", MapCase("y[i] = 1;"));
  EXPECT_THAT(Kcheck(resume).Verdicts(), ElementsAre("fail wrong-result"));
  EXPECT_EQ(ReadJournal(At("kcheck-out/results.jsonl")).back().verdict.status, Status::kFail);
}

TEST_F(Survival, PoclsDeviceWithNoThreadsWorksToo) {
  environment_["POCL_DEVICES"] = "basic";
  EXPECT_THAT(RunCase(MapCase(kRelu)).Verdicts(), ElementsAre("pass"));
}

TEST_F(Survival, WithNoDeviceItSaysWhatToInstall) {
  Write("vendors/none", "");
  environment_["OCL_ICD_VENDORS"] = At("vendors");
  const Ran ran = RunCase(MapCase(kRelu));
  EXPECT_EQ(ran.status, 3);
  EXPECT_THAT(ran.errors, HasSubstr("pocl-opencl-icd"));
}

TEST_F(Survival, AMissingDeviceDoesNotStopTheOthers) {
  const Ran ran = RunCase(MapCase(kRelu), {"-d", "gpu9", "-d", "cpu"});
  EXPECT_THAT(ran.Verdicts(), ElementsAre("pass"));
  EXPECT_EQ(ran.status, 3);
}

TEST_F(Survival, AnOutputFolderThatCannotBeWrittenIsAClearError) {
  Write("taken", "mine");
  const Ran ran = RunCase(MapCase(kRelu), {"-d", "cpu", "--out", "taken"});
  EXPECT_EQ(ran.status, 2);
  EXPECT_THAT(ran.errors, HasSubstr("cannot write results to taken"));
  EXPECT_EQ(Read("taken"), "mine");
}

TEST_F(Survival, AFullDiskIsAClearError) {
  Write("case.yaml", MapCase(kRelu));
  const Finished ran = RunToEnd(
      InScratch({"sh", "-c", "trap '' XFSZ; ulimit -f 1; exec \"$0\" run case.yaml -d cpu", kKcheck}), 600);
  EXPECT_EQ(ran.exit.code, 3);
  EXPECT_THAT(ran.errors, HasSubstr("cannot write kcheck-out/"));
}

}  // namespace
}  // namespace kcheck
