// What can be said of generated jobs without a device.
#include <gmock/gmock.h>

#include <algorithm>

#include "core/text.h"
#include "reference/reference.h"
#include "tests/operators/random/variants.h"

namespace kcheck::testing {
namespace {

using ::testing::HasSubstr;
using ::testing::Not;

Operation FloatOperation(const std::string& name, const std::vector<Shape>& shapes,
                         decltype(Operation::attributes) attributes = {}) {
  Operation operation{name, std::move(attributes)};
  for (const Shape& shape : shapes) operation.inputs.push_back({ElementType::kFloat, shape});
  return operation;
}

Operation Conv3x3() {
  return FloatOperation("conv", {{1, 64, 57, 57}, {67, 64, 3, 3}}, {{"pads", Shape{1}}});
}

std::vector<TensorType> TypesOf(const Job& job, Role role) {
  std::vector<TensorType> types;
  for (const Buffer& buffer : job.buffers) {
    if (buffer.role == role) types.push_back(buffer.type);
  }
  return types;
}

std::string ErrorOf(const Operation& operation, const Bindings& schedule = {}) {
  try {
    kernels::Generate(operation, schedule);
  } catch (const InputError& error) {
    return error.what();
  }
  return "no error";
}

TEST(Generator, HasTheOperatorsOfTheReference) {
  EXPECT_THAT(kernels::OperatorNames(), ::testing::UnorderedElementsAreArray(reference::OperatorNames()));
}

TEST(Generator, BuffersHaveTheTypesThatTheReferenceGives) {
  for (const RandomVariant& variant : RandomVariants(1, 20, true)) {
    SCOPED_TRACE(CaseLine("random", variant));
    const Job job = kernels::Generate(variant.operation, variant.schedule).job;
    EXPECT_EQ(TypesOf(job, Role::kIn), variant.operation.inputs);
    EXPECT_EQ(TypesOf(job, Role::kOut), reference::OutputTypes(variant.operation));
    EXPECT_TRUE(
        std::is_sorted(job.buffers.begin(), job.buffers.end(),
                       [](const Buffer& left, const Buffer& right) { return left.role < right.role; }));
  }
}

TEST(Generator, DefaultsAreListedAllowedAndSmall) {
  for (const RandomVariant& variant : RandomVariants(2, 5, false)) {
    SCOPED_TRACE(CaseLine("random", variant));
    const kernels::ScheduleSpace space = kernels::SpaceOf(variant.operation);
    for (const Knob& knob : space.knobs)
      EXPECT_THAT(knob.values, ::testing::Contains(space.defaults.at(knob.name)));
    for (const Expression& rule : space.where) EXPECT_NE(rule.Evaluate(space.defaults), 0);
    const kernels::Generated generated = kernels::Generate(variant.operation, space.defaults);
    const auto is_half = [](const TensorType& input) { return input.element == ElementType::kHalf; };
    EXPECT_TRUE(generated.method == Method{} || (generated.method == Method{.half_storage = true} &&
                                                 std::ranges::any_of(variant.operation.inputs, is_half)));
    for (const Launch& launch : generated.job.launches) EXPECT_LE(ElementCount(launch.local), 64);
  }
}

TEST(Generator, UsesWideTypesOnlyForWideTensors) {
  for (const RandomVariant& variant : RandomVariants(3, 3, true)) {
    const Job job = kernels::Generate(variant.operation, variant.schedule).job;
    for (const ElementType wide : {ElementType::kLong, ElementType::kDouble}) {
      const auto holds = [&](const Buffer& buffer) { return buffer.type.element == wide; };
      if (std::any_of(job.buffers.begin(), job.buffers.end(), holds)) continue;
      EXPECT_THAT(job.source, Not(::testing::ContainsRegex("\\b" + std::string(Name(wide)))));
    }
  }
}

TEST(Generator, StatesItsMethod) {
  EXPECT_EQ(kernels::Generate(Conv3x3(), {{"PRECISION", "half_storage"}}).method, (Method{true, false, 0}));
  EXPECT_EQ(kernels::Generate(Conv3x3(), {{"PRECISION", "half"}, {"WINOGRAD", 4}}).method,
            (Method{true, true, 4}));
  EXPECT_EQ(kernels::Generate(Conv3x3(), {{"LAYOUT", "image"}}).method, Method{});
}

TEST(Generator, PacksFourChannelsIntoATexel) {
  const Job job = kernels::Generate(Conv3x3(), {{"LAYOUT", "image"}}).job;
  EXPECT_TRUE(job.buffers.back().image.has_value());
  EXPECT_EQ(job.buffers.back().type.shape, (Shape{57, 17 * 57, 4}));
}

TEST(Generator, NamesTheFault) {
  EXPECT_THAT(ErrorOf(FloatOperation("convv", {})), HasSubstr("did you mean 'conv'"));
  EXPECT_EQ(ErrorOf(FloatOperation("conv", {{1, 3, 8, 8}, {4, 2, 3, 3}})),
            "conv: the input has 3 channels, but the weights are for 2");
  EXPECT_EQ(ErrorOf(FloatOperation("add", {{2, 3}, {4}})), "add: [2, 3] and [4] do not broadcast");
  EXPECT_THAT(ErrorOf(FloatOperation("relu", {{1 << 16, 1 << 16}})), HasSubstr("too large"));
  EXPECT_EQ(ErrorOf(Conv3x3(), {{"VECTOR", 5}}), "VECTOR cannot be 5; choose from 1, 2, 4, 8, 16");
  EXPECT_EQ(ErrorOf(Conv3x3(), {{"WG_X", 0}}), "WG_X cannot be 0; give a whole number from 1 to 16,384");
}

// Whatever is wrong with an operation, the answer is an InputError or a job, never a crash.
TEST(Generator, SurvivesDamagedOperations) {
  Random random(4);
  int refused = 0;
  for (RandomVariant& variant : RandomVariants(4, 30, true)) {
    Operation& operation = variant.operation;
    const auto odd = random.Pick<int64_t>({-7, -1, 0, 1, 5, int64_t{1} << 31, INT64_MAX, INT64_MIN});
    for (auto& [key, value] : operation.attributes) {
      if (random.OneIn(3)) value = Shape(random.Between(0, 2), odd);
    }
    for (TensorType& input : operation.inputs) {
      if (random.OneIn(3)) input.shape = random.Sizes(random.Between(0, 5), 0, 3);
    }
    if (random.OneIn(8)) operation.inputs.resize(random.Between(0, 3));
    refused += ErrorOf(operation, variant.schedule) != "no error" ? 1 : 0;
  }
  EXPECT_GT(refused, 500);
}

TEST(Reduced, KeepsRaggedEdges) {
  const Bindings schedule = {{"WG_X", 2}, {"VECTOR", 4}, {"WG_Y", 4}, {"TILE_C", 8}, {"STAGE_WEIGHTS", 4}};
  const Operation reduced = kernels::Reduced(Conv3x3(), schedule);
  EXPECT_EQ(reduced.inputs[0].shape, (Shape{1, 8, 5, 9}));
  EXPECT_EQ(reduced.inputs[1].shape, (Shape{11, 8, 3, 3}));
  EXPECT_EQ(kernels::Reduced(reduced, schedule), reduced);
}

TEST(Reduced, IsASoundOperationAndNoLarger) {
  for (const RandomVariant& variant : RandomVariants(5, 20, true)) {
    SCOPED_TRACE(CaseLine("random", variant));
    const Operation reduced = kernels::Reduced(variant.operation, variant.schedule);
    const Job job = kernels::Generate(reduced, variant.schedule).job;
    EXPECT_EQ(TypesOf(job, Role::kOut), reference::OutputTypes(reduced));
    for (size_t i = 0; i < reduced.inputs.size(); ++i) {
      EXPECT_LE(reduced.inputs[i].count(), variant.operation.inputs[i].count());
    }
  }
}

}  // namespace
}  // namespace kcheck::testing
