// --time and --resume with real workers and real programs. No test here depends on how long anything takes.
#include <regex>

#include "tests/end_to_end/cases.h"

namespace kcheck {
namespace {

using Nightly = ScratchRun;

TEST_F(Nightly, TimesGoToPassesAndFixesOnRealDevicesAndIntoTheBaseline) {
  Write("case.yaml",
        MapCase("y[i] = fmax(x[i], 0.0f) + (V == 2);", "knobs: {V: [1, 2]}, reference: {op: relu}"));
  const std::vector<std::string> run = {"run",      "case.yaml", "-d",         "cpu",   "-d",
                                        "emulator", "--time",    "--baseline", "b.yaml"};
  std::vector<std::string> update = run;
  update.emplace_back("--update-baseline");
  const Ran first = Kcheck(update);
  ASSERT_THAT(first.Verdicts(), ElementsAre("pass", "fail wrong-result", "pass", "fail wrong-result"))
      << first.errors;
  ASSERT_TRUE(first.results[0].kernel_seconds) << first.output;
  EXPECT_GE(first.results[0].kernel_seconds->runs, 3);
  EXPECT_EQ(first.results[1].diagnosis.value().fixes.at(0).kernel_seconds, first.results[0].kernel_seconds);
  for (const int untimed : {1, 2, 3}) EXPECT_FALSE(first.results[untimed].kernel_seconds);

  Write("b.yaml", std::regex_replace(Read("b.yaml"), std::regex("median: .*, runs"),
                                     "median: 1e-15, low: 1e-15, high: 1e-15, runs"));
  update.back() = "--resume";
  const Ran second = Kcheck(update);
  EXPECT_EQ(second.results.at(0).kernel_seconds, first.results[0].kernel_seconds);
  EXPECT_EQ(second.status, 1);
  EXPECT_THAT(second.output, HasSubstr("SLOWER map V=1 on cpu"));
}

TEST_F(Nightly, EachTimedLaunchFindsItsInputsAsTheFirstDid) {
  const Ran ran = RunCase(R"(
tests:
  - name: once
    global: [1]
    timeout: 5
    args: [{inout: x, shape: [1], fill: {uniform: [0, 1]}}]
    code: "kernel void k(volatile global float* x) { while (x[0] > 1.5f) {} x[0] = 2; }"
)",
                          {"--device", "cpu", "--time"});
  ASSERT_THAT(ran.Verdicts(), ElementsAre("pass")) << ran.output << ran.errors;
  EXPECT_TRUE(ran.results[0].kernel_seconds);
}

TEST_F(Nightly, ABaselineTellsSizesThatWereSetFromTheCasesOwn) {
  const std::string text =
      MapCase("y[i] = i < N ? fmax(x[i], 0.0f) : 9;", "params: {N: 64}, reference: {op: relu}");
  const auto run = [&](std::vector<std::string> options) {
    options.insert(options.end(), {"--device", "emulator", "--baseline", "b.yaml"});
    return RunCase(text, options).results.at(0).standing;
  };
  EXPECT_EQ(run({"--set", "N=32", "--update-baseline"}), Standing::kKnown);
  EXPECT_EQ(run({"--update-baseline"}), Standing::kPlain);
  EXPECT_EQ(run({"--set", "N=32"}), Standing::kKnown);
  EXPECT_EQ(run({"--set", "N=16"}), Standing::kPlain);
  Write("b.yaml", "failures: [{device: emulator, case: case.yaml, test: map}]");
  EXPECT_EQ(run({"--set", "N=16"}), Standing::kKnown);
  EXPECT_EQ(run({"--set", "N=99"}), Standing::kPlain);
}

class ResumedProgram : public ScratchRun {
 protected:
  // How many times the script ran in one `run --resume`.
  int64_t Runs() {
    Write("runs", "");
    const Ran ran = Kcheck({"run", "case/case.yaml", "--device", "cpu", "--resume"});
    EXPECT_EQ(ran.status, 0) << ran.output << ran.errors;
    return std::ssize(Read("runs"));
  }
  void WriteScript(const std::string& script,
                   std::string_view test = "  - {name: program, command: [bash, run.sh]}") {
    Write("case/case.yaml", "tests:\n" + std::string(test));
    Write("case/run.sh", "echo >>../runs\n" + script);
  }
};

// Nothing tells what a command has read, so no earlier result of one can be trusted.
TEST_F(ResumedProgram, RunsAgainAsATestAndAsAReference) {
  WriteScript("true");
  EXPECT_EQ(Runs(), 1);
  EXPECT_EQ(Runs(), 1);
  WriteScript("cp $1 $2",
              MapTest("map", "y[i] = x[i];", "reference: {command: [bash, run.sh, '${x}', '${y}']}"));
  EXPECT_GT(Runs(), 0);
  EXPECT_GT(Runs(), 0);
}

}  // namespace
}  // namespace kcheck
