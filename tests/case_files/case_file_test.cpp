// What good case files load as.
#include <gmock/gmock.h>

#include "tests/case_files/case_folder.h"

namespace kcheck {
namespace {

using testing::ElementsAre;
using Integers = std::vector<int64_t>;

class EveryKeyCase : public testing::Test {
 protected:
  Integers Sizes(const std::vector<Expression>& sizes) const {
    return Evaluate(sizes, single_.space.Bind({1, 0, 0}));
  }

  CaseFolder folder_;
  CaseFile file_ = folder_.Load(EveryKey());
  const kcheck::Test& single_ = file_.tests.at(0);
};

TEST_F(EveryKeyCase, ReadsTheSpaceAndConditions) {
  EXPECT_THAT(file_.devices, ElementsAre("cpu", (folder_.path() / "board.yaml").string()));
  EXPECT_EQ(single_.where.line, 7);
  EXPECT_EQ(single_.space.params, (Bindings{{"N", 64}, {"M", 128}, {"ALPHA", "0.5"}}));
  EXPECT_EQ(ToString(single_.space.ValuesOf({1, 1, 1})), "WG=16 MODE=exact PAD=1");
  EXPECT_TRUE(single_.space.Allows({0, 0, 0}));
  EXPECT_EQ(ToString(single_.schedule), "WG=16");
  EXPECT_EQ(single_.options, "-w -DX=${WG}");
  EXPECT_EQ(single_.timeout, 5);
  EXPECT_THAT(single_.required_extensions, ElementsAre("cl_khr_fp16"));
  EXPECT_EQ(single_.tolerance.value_or(Tolerance{}).relative, 0.25);
  ASSERT_EQ(single_.expectations.size(), 3);
  EXPECT_EQ(single_.expectations[1].device, "b");
  EXPECT_EQ(single_.expectations[1].status, Status::kRisk);
  EXPECT_EQ(single_.expectations[2].cause, Cause::kCrash);
  EXPECT_EQ(single_.expectations[2].status, Status::kFail);
  EXPECT_EQ(std::get<SourceText>(single_.subject).text, "kernel void k() {}\n");
  EXPECT_EQ(std::get<SourceText>(single_.subject).folder, folder_.path() / "sub");
}

TEST_F(EveryKeyCase, ReadsBuffers) {
  const std::vector<BufferSpec>& buffers = single_.buffers;
  ASSERT_EQ(buffers.size(), 5);
  EXPECT_EQ(Sizes(buffers[0].shape), (Integers{64, 4}));
  EXPECT_EQ(buffers[1].fill, (Fill{.low = -64, .high = 2, .step = 0.25, .seed = 7}));
  EXPECT_EQ(*buffers[2].fill.value_or(Fill{}).data,
            std::string("\1\0\0\0\0\0\x20\0", 8) + std::string(8, '\xff'));
  EXPECT_EQ(buffers[2].role, Role::kInout);
  EXPECT_EQ(buffers[3].file, folder_.path() / "a.npy");
  EXPECT_EQ(buffers[4].image, (ImageFormat{true, true, true}));
}

TEST_F(EveryKeyCase, ReadsArguments) {
  const std::vector<ArgumentSpec>& args = single_.launches.at(0).args;
  ASSERT_EQ(args.size(), 14);
  EXPECT_EQ(Sizes(args[5].sizes), (Integers{16, 2, 2}));
  ASSERT_EQ(args[6].lanes.size(), 4);
  EXPECT_EQ(std::get<Expression>(args[6].lanes[1]).text(), "WG");
  EXPECT_EQ(std::get<double>(args[7].lanes.at(0)), 0.5);
  EXPECT_EQ(args[8].argument.bytes, std::string(8, '\xff'));
  EXPECT_EQ(args[9].argument.bytes, "\x01\xff");
  EXPECT_EQ(args[10].argument.buffer, 1);
  EXPECT_EQ(Sizes(args[11].sizes), (Integers{128, 64}));
  EXPECT_EQ(args[12].argument.sampler.addressing, Addressing::kRepeat);
  EXPECT_TRUE(args[12].argument.sampler.linear);
  EXPECT_EQ(args[13].argument.kind, Argument::Kind::kNull);
}

TEST_F(EveryKeyCase, ReadsSubjectsAndReferences) {
  const Operation softmax{"softmax",
                          {{"axis", Integers{-1}},
                           {"scales", std::vector<double>{1, 0.5}},
                           {"mode", "linear"},
                           {"count", Integers{65}},
                           {"keepdims", Integers{0}}}};
  EXPECT_EQ(std::get<OperatorReference>(single_.reference).operation, softmax);
  const std::vector<kcheck::Test>& tests = file_.tests;
  ASSERT_EQ(tests.size(), 9);
  EXPECT_EQ(tests[1].launches.at(1).args.at(0).argument.buffer, 1);
  EXPECT_EQ(std::get<KernelReference>(tests[1].reference).kernel, "plain");
  EXPECT_EQ(std::get<BuiltInOperator>(tests[2].subject).operation.Integer("strides", 0), 2);
  EXPECT_EQ(tests[2].buffers.at(0).name + tests[2].buffers.at(1).name, "x0bias");
  EXPECT_THAT(std::get<SourceGenerator>(tests[3].subject).argv, ElementsAre("sh", "g.sh", "${N}"));
  EXPECT_TRUE(std::get<FileReference>(tests[3].reference).files.contains("y"));
  EXPECT_TRUE(std::get<RangeReference>(tests[4].reference).files.contains("y"));
  EXPECT_THAT(std::get<CommandReference>(tests[5].reference).argv, ElementsAre("ref", "${y}"));
  EXPECT_EQ(ToString(tests[6].space.ValuesOf({0})), "FAST=true");
  EXPECT_EQ(tests[6].options, "");
  EXPECT_TRUE(tests[7].launches.empty());
  EXPECT_EQ(tests[8].unsupported, "it uses SVM");
}

TEST(CaseFile, SettingsReplaceParamsAndWhatDependsOnThem) {
  const CaseFile file = CaseFolder().Load(EveryKey(), {{"N", 8}, {"WG", 4}});
  EXPECT_EQ(file.tests[0].space.params, (Bindings{{"N", 8}, {"M", 16}, {"ALPHA", "0.5"}}));
}

TEST(CaseFile, RejoinsCallsThatYamlCutsAtTheirCommas) {
  const CaseFile file = CaseFolder().Load(R"(
tests:
  - name: t
    code: k
    params: {N: 100}
    global: [round_up(N, 64), max(min(N, 7), 2, 3) + 1]
    args: [{scalar: n, value: ceil_div(N, 8), type: int}]
)");
  const kcheck::Test& test = file.tests[0];
  EXPECT_EQ(Evaluate(test.launches[0].global, test.space.params), (Integers{128, 8}));
  EXPECT_EQ(std::get<Expression>(test.launches[0].args[0].lanes[0]).Evaluate(test.space.params), 13);
}

TEST(CaseFile, LeavesParamsThatNoExpressionUsesAsTheyAreSpelled) {
  const CaseFile file = CaseFolder().Load(
      "tests: [{name: t, command: [a], params: {DAY: 2024-01-05, SCALE: 1e3, ID: '007', WORD: 'true'}}]");
  EXPECT_EQ(file.tests[0].space.params,
            (Bindings{{"DAY", "2024-01-05"}, {"SCALE", "1e3"}, {"ID", "007"}, {"WORD", "true"}}));
}

TEST(CaseFile, LoadsTheManualsExamples) {
  const std::string page = ReadTextFile(KCHECK_SOURCE_DIR "/docs/case-files.md");
  int examples = 0;
  for (size_t at = 0; (at = page.find("```yaml\n", at)) != std::string::npos; ++examples) {
    at += 8;
    EXPECT_EQ(CaseFolder().FaultOf(page.substr(at, page.find("```", at) - at)), "accepted");
  }
  EXPECT_GE(examples, 4);
}

}  // namespace
}  // namespace kcheck
