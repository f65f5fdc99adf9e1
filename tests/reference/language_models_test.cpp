// The bounds of the operators of language models, at real sizes, and their meanings on worked examples.
#include <gmock/gmock.h>

#include <cmath>

#include "core/error.h"
#include "tests/reference/tensors.h"

namespace kcheck::testing {
namespace {

using ::testing::ElementsAre;

constexpr reference::Arithmetic kHalfStorage = {.method = {.half_storage = true}};

// The inputs of the round that is meant to show a lost term.
std::vector<Tensor> TellingInputs(const Operation& operation, const reference::Arithmetic& arithmetic) {
  std::vector<Fill> fills = reference::DefaultFills(operation);
  for (size_t i = 0; i < fills.size(); ++i) fills[i].seed = i + 1;
  fills = reference::ExactFills(operation, fills, arithmetic).value_or(fills);
  std::vector<Tensor> inputs(fills.size());
  for (size_t i = 0; i < fills.size(); ++i) inputs[i] = Materialize(operation.inputs[i], fills[i]);
  return inputs;
}

Tensor WithElement(const Tensor& tensor, int64_t index, double value) {
  std::vector<double> values = ToDoubles(tensor);
  values[index] = value;
  return FromDoubles(tensor.type, values);
}

TEST(LanguageModels, ANormShowsALostSquareInFloatAndInHalf) {
  for (const ElementType type : {ElementType::kFloat, ElementType::kHalf}) {
    const Operation norm = {"rms_normalization", {}, {{type, {1, 8192}}}};
    const auto arithmetic = type == ElementType::kHalf ? kHalfStorage : reference::Arithmetic();
    const std::vector<Tensor> inputs = TellingInputs(norm, arithmetic);
    const Ranges ranges({norm.name}, inputs, arithmetic);
    const std::vector<double> right = reference::Evaluate(norm, inputs)[0];
    std::vector<double> wrong = reference::Evaluate(norm, {WithElement(inputs[0], 8191, 0)})[0];
    wrong.back() = right.back();
    EXPECT_TRUE(ranges.Accept(right));
    EXPECT_FALSE(ranges.Accept(wrong));
  }
}

TEST(LanguageModels, AttentionShowsOneLostKeyOfALongContext) {
  constexpr int64_t kKeys = 8192;
  const TensorType cache = {ElementType::kHalf, {1, 1, kKeys, 64}};
  Operation attention = {"attention",
                         {{"is_causal", Shape{1}}, {"past_length", Shape{kKeys - 1}}},
                         {{ElementType::kHalf, {1, 4, 1, 64}}, cache, cache}};
  const std::vector<Tensor> inputs = TellingInputs(attention, kHalfStorage);
  const Ranges ranges({attention.name, attention.attributes}, inputs, kHalfStorage);
  EXPECT_TRUE(ranges.Accept(reference::Evaluate(attention, inputs)[0]));
  attention.attributes["past_length"] = Shape{kKeys - 2};
  EXPECT_FALSE(ranges.Accept(reference::Evaluate(attention, inputs)[0]));
}

TEST(LanguageModels, AProductWithFourBitWeightsShowsOneLostTerm) {
  const Operation product = {
      "matmul_nbits",
      {},
      {{ElementType::kHalf, {1, 8192}}, {ElementType::kUchar, {8, 256, 16}}, {ElementType::kHalf, {8, 256}}}};
  std::vector<Tensor> inputs = TellingInputs(product, kHalfStorage);
  const Ranges ranges({product.name}, inputs, kHalfStorage);
  EXPECT_TRUE(ranges.Accept(reference::Evaluate(product, inputs)[0]));
  inputs[0] = WithElement(inputs[0], 8191, 0);
  EXPECT_FALSE(ranges.Accept(reference::Evaluate(product, inputs)[0]));
}

TEST(LanguageModels, ATieGoesToTheEvenLevelUnlessTheDivisionRounds) {
  const Ranges exact({"quantize_linear"}, {Row({0.25, 0.75, 999}), Row({0.5})});
  EXPECT_TRUE(exact.Accept({0, 2, 255}));
  EXPECT_FALSE(exact.Accept({1, 2, 255}));
  const Ranges rounded({"quantize_linear"}, {Row({1.5}), Row({3})});
  EXPECT_TRUE(rounded.Accept({0}) && rounded.Accept({1}));
  EXPECT_FALSE(rounded.Accept({2}));
}

TEST(LanguageModels, AnglesFromPositionsAreThoseOfTheTables) {
  const Tensor x = Floats({1, 1, 1, 4}, {1, 2, 3, 4});
  const Ranges ranges({"rotary_embedding", {{"base", Shape{100}}}},
                      {x, FromDoubles({ElementType::kInt, {1, 1}}, std::array{7.0})});
  const std::vector<double> turned = {std::cos(7) - 3 * std::sin(7), 2 * std::cos(0.7) - 4 * std::sin(0.7),
                                      std::sin(7) + 3 * std::cos(7), 2 * std::sin(0.7) + 4 * std::cos(0.7)};
  EXPECT_TRUE(ranges.Accept(turned));
  EXPECT_LT(ranges.Width(), 1e-3);
}

TEST(LanguageModels, EitherOfTwoUpdatesOfOneElementMayWin) {
  const Tensor indices = FromDoubles({ElementType::kInt, {1, 2}}, std::array{1.0, -2.0});
  const Ranges ranges({"scatter_elements", {{"axis", Shape{1}}}}, {Row({1, 2, 3}), indices, Row({7, 8})});
  EXPECT_TRUE(ranges.Accept({1, 7, 3}) && ranges.Accept({1, 8, 3}));
  EXPECT_FALSE(ranges.Accept({1, 2, 3}));
}

TEST(OutsideSources, AWindowWithCeilModeMayBeLargerThanItsInput) {
  const Tensor x = Floats({1, 1, 2}, {1, 4});
  Operation pool = {
      "average_pool", {{"kernel_shape", Shape{3}}, {"strides", Shape{2}}, {"ceil_mode", Shape{1}}}, {x.type}};
  EXPECT_THAT(reference::Evaluate(pool, {x})[0], ElementsAre(2.5));
  pool.attributes.erase("ceil_mode");
  EXPECT_THROW(reference::OutputTypes(pool), InputError);
}

}  // namespace
}  // namespace kcheck::testing
