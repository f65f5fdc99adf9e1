// SSD's prior_box and box_decode.
#include "reference/activation.h"
#include "reference/sums.h"

namespace kcheck::reference {
namespace {

Range ClippedCorner(bool clip, double value, double error) {
  return clip ? Clamped(Near(value, error), 0, 1) : Near(value, error);
}

struct Priors {
  explicit Priors(const Operation& operation) : feature(operation.Integers("feature", 2, 0)) {
    operation.RequireInputs(0, 0);
    operation.AllowOnly({"feature", "sizes", "ratios", "clip"});
    const std::vector<double> sizes = operation.Reals("sizes");
    const std::vector<double> ratios = operation.Reals("ratios");
    Require(operation, feature[0] > 0 && feature[1] > 0 && !sizes.empty(),
            "it needs the attributes 'feature' and 'sizes'");
    for (const double size : sizes) anchors.emplace_back(size, 1);
    for (size_t i = 1; i < ratios.size(); ++i) {
      Require(operation, ratios[i] > 0, "'ratios' must be above 0");
      anchors.emplace_back(sizes[0], std::sqrt(ratios[i]));
    }
  }

  Shape feature;
  std::vector<std::pair<double, double>> anchors;  // The size, and the root of the ratio.
};

void ComputePriorBox(Call& call) {
  const Priors priors(call.operation);
  const bool clip = call.operation.Integer("clip", 0) != 0;
  const auto height = static_cast<double>(priors.feature[0]);
  const auto width = static_cast<double>(priors.feature[1]);
  const double relative = 2 * MeanError(call.precision) + call.precision.Of(Builtin::kSqrt);
  int64_t index = 0;
  for (int64_t y = 0; y < priors.feature[0]; ++y) {
    for (int64_t x = 0; x < priors.feature[1]; ++x) {
      const std::array centre = {(static_cast<double>(x) + 0.5) / width,
                                 (static_cast<double>(y) + 0.5) / height};
      for (const auto& [size, root] : priors.anchors) {
        const std::array half = {size * root * height / width / 2, size / root / 2};
        for (size_t corner = 0; corner < 4; ++corner) {
          const size_t axis = corner % 2;
          call.outputs[0].Put(index++,
                              ClippedCorner(clip, centre[axis] + (corner < 2 ? -half[axis] : half[axis]),
                                            relative * (centre[axis] + std::fabs(half[axis]))));
        }
      }
    }
  }
}

std::vector<double> Variances(const Operation& operation) {
  std::vector<double> variances =
      operation.Has("variances") ? operation.Reals("variances") : std::vector{0.1, 0.1, 0.2, 0.2};
  Require(operation, variances.size() == 4, "'variances' must have 4 numbers");
  return variances;
}

std::vector<TensorType> BoxDecodeTypes(const Operation& operation) {
  operation.RequireInputs(2, 2);
  operation.AllowOnly({"variances", "clip"});
  Variances(operation);
  const Shape& offsets = operation.inputs[0].shape;
  Require(operation, offsets.size() == 3 && offsets[2] == 4 && operation.inputs[1].count() == offsets[1] * 4,
          "the inputs must be [B, N, 4] and [1, N, 4], not {} and {}", ToString(offsets),
          ToString(operation.inputs[1].shape));
  return {operation.inputs[0]};
}

void ComputeBoxDecode(Call& call) {
  const Precision& precision = call.precision;
  const std::vector<double> variances = Variances(call.operation);
  const bool clip = call.operation.Integer("clip", 0) != 0;
  const std::vector<double> offsets = call.Reals(0);
  const std::vector<double> priors = call.Reals(1);
  for (size_t box = 0; box < offsets.size(); box += 4) {
    for (size_t axis = 0; axis < 2; ++axis) {
      const double low = priors[box % priors.size() + axis];
      const double high = priors[box % priors.size() + axis + 2];
      const double shift = offsets[box + axis] * variances[axis] * (high - low);
      const double exponent = offsets[box + axis + 2] * variances[axis + 2];
      const double half = (high - low) * std::exp(exponent) / 2;
      const double centre = (low + high) / 2 + shift;
      const double error =
          8 * precision.unit * (std::fabs(low) + std::fabs(high) + std::fabs(shift) + std::fabs(half)) +
          2 * precision.OfExp(exponent) * std::fabs(half) + 8 * precision.underflow;
      call.outputs[0].Put(box + axis, ClippedCorner(clip, centre - half, error));
      call.outputs[0].Put(box + axis + 2, ClippedCorner(clip, centre + half, error));
    }
  }
}

}  // namespace

void AddBoxOperators(OperatorTable& table) {
  table["prior_box"] = {[](const Operation& operation) {
                          const Priors priors(operation);
                          const int64_t count = ElementCount(
                              {priors.feature[0], priors.feature[1], std::ssize(priors.anchors)});
                          return std::vector<TensorType>{{ElementType::kFloat, {1, count, 4}}};
                        },
                        ComputePriorBox};
  table["box_decode"] = {BoxDecodeTypes, ComputeBoxDecode, false, nullptr,
                         [](const Operation&, std::vector<Fill>& fills) { fills[1].low = 0; }};
}

}  // namespace kcheck::reference
