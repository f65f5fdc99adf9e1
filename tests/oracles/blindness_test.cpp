// Zeros and a constant are never a checked pass, for every operator and kind of reference.
#include "harness/oracles/blindness.h"

#include <gmock/gmock.h>

#include "core/npy.h"
#include "harness/oracles/binding.h"
#include "harness/oracles/oracles.h"
#include "harness/oracles/rounds.h"
#include "harness/trial/decide.h"
#include "harness/trial/kernel_subject.h"
#include "tests/operators/random/variants.h"
#include "tests/support/scripted_target.h"

namespace kcheck::testing {
namespace {

using ::testing::HasSubstr;

enum class Kind { kOperator, kKernel, kFiles, kRanges, kCommand, kPeer };
constexpr auto NamesOf(Kind /*tag*/) {
  return NameTable("operator", "kernel", "files", "ranges", "command", "peer");
}

// A written kernel's test of one operation, whose every kind of reference gives the operator's own answers.
class OperationTest {
 public:
  OperationTest(const Operation& operation, bool from_files) : operation_(operation) {
    test_.reference = OperatorReference{{operation.name, operation.attributes}};
    for (const TensorType& type : operation.inputs) Declare(Role::kIn, type);
    for (const TensorType& type : reference::OutputTypes(operation)) Declare(Role::kOut, type);
    BindReference(variant_);
    for (size_t i = 0; from_files && i < operation.inputs.size(); ++i)
      variant_.files[i] = Save(Materialize(operation.inputs[i], variant_.job.buffers[i].fill));
    const Round round = PlainRound(variant_, Poison::kNan);
    peer_ = {variant_.job.buffers, AnswersTo(round), "a peer"};
    ranges_ = MakeOperatorOracle(variant_)->MakeCheck({}, {}).rounds[0].accepted;
  }

  std::unique_ptr<Oracle> Use(Kind kind) {
    FileReference files;
    RangeReference ranges;
    CommandReference command{{"sh", "-c", R"(while [ "$1" ]; do cp "$1" "$2"; shift 2; done)", "sh"}};
    for (size_t i = operation_.inputs.size(); i < peer_.buffers.size() && kind != Kind::kOperator; ++i) {
      const Buffer& buffer = peer_.buffers[i];
      files.files[buffer.name] = Save({buffer.type, peer_.outputs[i]});
      command.argv.insert(command.argv.end(), {files.files[buffer.name], "${" + buffer.name + "}"});
      if (kind == Kind::kRanges)
        ranges.files[buffer.name] = {Save({buffer.type, ranges_[i].low}),
                                     Save({buffer.type, ranges_[i].high})};
    }
    if (kind == Kind::kPeer) return MakePeerOracle(variant_, peer_);
    if (kind == Kind::kKernel) test_.reference = KernelReference();
    if (kind == Kind::kFiles) test_.reference = files;
    if (kind == Kind::kRanges) test_.reference = ranges;
    if (kind == Kind::kCommand) test_.reference = command;
    return OracleFor(variant_);
  }

  Check CheckOfKind(Kind kind) { return Use(kind)->MakeCheck({}, RunnersOf()); }

  // Each kernel gives the answers, however it rounds.
  Runners RunnersOf() const {
    return {
        [this](const Job& job) { return AnswersTo(job.rounds[0]); },
        [this](const Job& job, int runs) { return Emulated{std::vector(runs, AnswersTo(job.rounds[0]))}; }};
  }

  // Whether each output is `value` throughout, to within a quarter.
  bool AnswerIs(double value) const {
    for (size_t i = operation_.inputs.size(); i < peer_.buffers.size(); ++i) {
      const TensorType& type = peer_.buffers[i].type;
      const double stored = FromDoubles({type.element, {1}}, std::vector{value}).at(0);
      for (const double answer : ToDoubles({type, peer_.outputs[i]})) {
        if (!(std::fabs(answer - stored) <= std::fabs(stored) / 4)) return false;
      }
    }
    return true;
  }
  double FirstAnswer() const { return Tensor{peer_.buffers.back().type, peer_.outputs.back()}.at(0); }
  const Variant& variant() const { return variant_; }

 private:
  void Declare(Role role, const TensorType& type) {
    const std::string name = "b" + std::to_string(test_.buffers.size());
    variant_.job.launches[0].args.push_back(BufferArgument(static_cast<int>(test_.buffers.size())));
    test_.buffers.push_back({.name = name, .role = role, .element = type.element});
    variant_.job.buffers.push_back({name, role, type});
  }
  Path Save(const Tensor& tensor) {
    Path file = folder_.path() / (std::to_string(++files_) + ".npy");
    WriteFile(file, FormatNpy(tensor));
    return file;
  }
  Outputs AnswersTo(const Round& round) const {
    std::vector<Tensor> inputs;
    inputs.reserve(operation_.inputs.size());
    for (size_t i = 0; i < operation_.inputs.size(); ++i)
      inputs.push_back(Materialize(operation_.inputs[i], round.fills[i]));
    Outputs outputs(inputs.size());
    for (const Tensor& output : reference::Outputs(operation_, inputs)) outputs.push_back(output.data);
    return outputs;
  }

  const Operation& operation_;
  TemporaryFolder folder_;
  int files_ = 0;
  Test test_;
  Variant variant_{.test = &test_, .job = {.launches = {{.global = {1}}}}, .reference_job = Job()};
  Peer peer_;
  std::vector<Accepted> ranges_;
};

class FixedOracle : public Oracle {
 public:
  explicit FixedOracle(Check check) : check_(std::move(check)) {}
  Check MakeCheck(const Profile& /*machine*/, const Runners& /*runners*/) const override { return check_; }
  std::string Identity() const override { return {}; }

 private:
  Check check_;
};

bool IsCheckedPass(const OperationTest& test, const Check& check, double written) {
  const ScriptedTarget target(
      [&](const Job& job, const RunOptions& /*options*/) { return OutcomeOfWriting(job, written); });
  Sessions sessions;
  KernelSubject subject(test.variant(), target, std::make_unique<FixedOracle>(check), sessions,
                        {.runners = test.RunnersOf()});
  const Verdict verdict = Decide(subject, {.probe = true}).verdict;
  EXPECT_NE(verdict.status, Status::kError) << verdict.message;
  return verdict.status == Status::kPass && verdict.numerics == Numerics::kChecked;
}

// Gives how many of the checks could see, of how many.
std::pair<int, int> HoldAgainstTrivialKernels(Operation operation) {
  std::pair<int, int> seeing;
  for (const ElementType type : {ElementType::kFloat, ElementType::kHalf}) {
    for (TensorType& input : operation.inputs) input.element = IsFloat(input.element) ? type : input.element;
    // ONNX defines it for float alone.
    if (type == ElementType::kHalf && operation.name == "dynamic_quantize_linear") continue;
    for (const bool from_files : {false, true}) {
      OperationTest test(operation, from_files);
      for (size_t index = 0; index < NamesOf(Kind{}).size(); ++index) {
        const auto kind = static_cast<Kind>(index);
        SCOPED_TRACE(operation.name + " " + ToString(test.variant().job.buffers[0].type.shape) + " of " +
                     std::string(Name(type)) + " against " + std::string(Name(kind)));
        const Check check = test.CheckOfKind(kind);
        EXPECT_FALSE(IsCheckedPass(test, check, 0));
        for (const double constant : {1.0, 0.5, 1000.0, test.FirstAnswer(), double{NAN}})
          EXPECT_TRUE(!IsCheckedPass(test, check, constant) || test.AnswerIs(constant)) << constant;
        seeing = {seeing.first + (check.blind_because.empty() ? 1 : 0), seeing.second + 1};
      }
    }
  }
  return seeing;
}

TEST(TrivialKernels, AreNeverACheckedPassOfAnyOperator) {
  Random random(1);
  int seeing = 0, all = 0;
  for (const std::string& name : reference::OperatorNames()) {
    const auto [some, of] = HoldAgainstTrivialKernels(RandomOperation(name, random));
    seeing += some;
    all += of;
  }
  // Calling every check blind would pass the test above.
  EXPECT_GT(seeing, all * 0.9);
}

TEST(TrivialKernels, AreNeverACheckedPassOnLongRows) {
  for (const int64_t length : {4096, 65536}) {
    const TensorType rows{ElementType::kFloat, {2, length}}, row{ElementType::kFloat, {length}};
    const TensorType channels{ElementType::kFloat, {2}};
    std::vector<Operation> operations = {
        {"layer_normalization", {}, {rows, row, row}},
        {"instance_normalization", {}, {{rows.element, {1, 2, length}}, channels, channels}},
        {"global_average_pool", {}, {{rows.element, {1, 2, length}}}},
        {"matmul", {}, {rows, {rows.element, {length, 2}}}}};
    for (const std::string& name : reference::OperatorNames()) {
      if (name.starts_with("reduce_") || name.ends_with("softmax"))
        operations.push_back({name, {{"axis", std::vector<int64_t>{1}}}, {rows}});
    }
    for (const Operation& operation : operations) HoldAgainstTrivialKernels(operation);
  }
}

// The reason why a check of one output with these ranges is blind.
std::string BlindBecause(Role role, const std::vector<double>& low, const std::vector<double>& high,
                         ConstantAnswer constant = ConstantAnswer::kIsMeant, Role other = Role::kIn) {
  const TensorType type{ElementType::kFloat, {std::ssize(low)}};
  const Job job{.buffers = {{"x", other, type}, {"y", role, type}}};
  const Fill before{.data = FromDoubles(type, std::vector<double>{1, 5}).data};
  const Round round{{Fill(), before}, {{}, {FromDoubles(type, low).data, FromDoubles(type, high).data}}};
  return CheckOf(job, {round}, constant).blind_because;
}

TEST(Blindness, NamesTheTrivialOutputThatWouldPass) {
  EXPECT_EQ(BlindBecause(Role::kOut, {1, 3}, {2, 4}), "");
  EXPECT_EQ(BlindBecause(Role::kOut, {-1, -3}, {2, 4}), "all zeros in y would pass");
  EXPECT_EQ(BlindBecause(Role::kOut, {1, 2}, {3, 4}), "one constant in y would pass");
  EXPECT_EQ(BlindBecause(Role::kOut, {NAN, NAN}, {NAN, NAN}), "all NaN in y would pass");
  EXPECT_EQ(BlindBecause(Role::kOut, {NAN, -1}, {NAN, 2}), "all zeros in y would pass");
  EXPECT_EQ(BlindBecause(Role::kInout, {0.9, 4.9}, {1.2, 5.2}), "leaving y as it was would pass");
  EXPECT_THAT(BlindBecause(Role::kInout, {1, 5}, {1, 5}), HasSubstr("leaves y as it was"));
}

TEST(Blindness, ATrivialAnswerIsCheckedOnlyWhereItIsMeant) {
  EXPECT_EQ(BlindBecause(Role::kOut, {6, 6}, {6, 6}), "");
  EXPECT_THAT(BlindBecause(Role::kOut, {6, 6}, {6, 6}, ConstantAnswer::kTellsNothing),
              HasSubstr("one constant"));
  EXPECT_THAT(BlindBecause(Role::kOut, {0, 0}, {0, 0}), HasSubstr("all of y is zero"));
  EXPECT_EQ(BlindBecause(Role::kInout, {0, 0}, {0, 0}, ConstantAnswer::kIsMeant, Role::kScratch), "");
}

}  // namespace
}  // namespace kcheck::testing
