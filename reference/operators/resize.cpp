// resize, nearest and linear. Each axis is resampled in turn.
#include <numeric>

#include "core/text.h"
#include "reference/indexing.h"
#include "reference/operator.h"

namespace kcheck::reference {
namespace {

std::string Choice(const Operation& operation, std::string_view key,
                   const std::vector<std::string>& choices) {
  std::string choice = operation.Text(key, choices[0]);
  if (std::ranges::count(choices, choice) == 0)
    throw InputError(operation.name + ": " + UnknownName(key, choice, choices));
  return choice;
}

struct Resize {
  explicit Resize(const Operation& operation)
      : linear(Choice(operation, "mode", {"nearest", "linear"}) == "linear"),
        coordinates(Choice(operation, "coordinate_transformation_mode",
                           {"half_pixel", "half_pixel_symmetric", "pytorch_half_pixel", "align_corners",
                            "asymmetric", "tf_half_pixel_for_nn"})),
        rounding(Choice(operation, "nearest_mode",
                        {"round_prefer_floor", "round_prefer_ceil", "floor", "ceil", "simple"})) {
    operation.RequireInputs(1, 1);
    operation.AllowOnly({"scales", "sizes", "axes", "mode", "coordinate_transformation_mode", "nearest_mode",
                         "keep_aspect_ratio_policy", "cubic_coeff_a", "exclude_outside",
                         "extrapolation_value"});
    Require(operation, operation.Has("scales") != operation.Has("sizes"),
            "it needs either 'scales' or 'sizes'");
    result = input = operation.inputs[0].shape;
    scales.assign(input.size(), 1);
    Shape all(input.size());
    std::iota(all.begin(), all.end(), 0);
    const std::vector<size_t> axes =
        CheckedAxes(operation, operation.Has("axes") ? operation.Integers("axes") : all, input.size());
    const bool sized = operation.Has("sizes");
    const std::vector<double> given = operation.Reals(sized ? "sizes" : "scales");
    Require(operation, given.size() == axes.size(), "'{}' must have {} numbers", sized ? "sizes" : "scales",
            axes.size());
    std::vector<double> ratios = given;
    for (size_t i = 0; i < axes.size() && sized; ++i) ratios[i] /= static_cast<double>(input[axes[i]]);
    const std::string policy =
        Choice(operation, "keep_aspect_ratio_policy", {"stretch", "not_larger", "not_smaller"});
    by_sizes = sized && policy == "stretch";
    for (size_t i = 0; i < axes.size(); ++i) {
      const auto size = static_cast<double>(input[axes[i]]);
      double& scale = scales[axes[i]] = ratios[i];
      if (sized && !by_sizes)
        scale = policy == "not_larger" ? std::ranges::min(ratios) : std::ranges::max(ratios);
      const double length = sized ? std::round(size * scale) : std::floor(size * scale);
      Require(operation, size > 0 && length >= 1 && length <= kMaxTensorBytes,
              "axis {} cannot go from {} to {} elements", axes[i], size, length);
      result[axes[i]] = static_cast<int64_t>(length);
    }
  }

  // Where an output lies in the input. Each form divides last, so that a tie is met exactly.
  double Coordinate(size_t axis, double at) const {
    const auto from = static_cast<double>(input[axis]);
    const auto to = static_cast<double>(result[axis]);
    const auto unscaled = [&](double x) { return by_sizes ? x * from / to : x / scales[axis]; };
    if (coordinates == "asymmetric") return unscaled(at);
    if (coordinates == "tf_half_pixel_for_nn") return unscaled(at + 0.5);
    if (coordinates == "align_corners") return to > 1 ? at * (from - 1) / (to - 1) : 0;
    if (coordinates == "pytorch_half_pixel" && to <= 1) return 0;
    const double offset = coordinates == "half_pixel_symmetric" ? (from - unscaled(to)) / 2 : 0;
    return offset + unscaled(at + 0.5) - 0.5;
  }

  double Nearest(size_t axis, double x) const {
    if (rounding == "ceil" || (rounding == "simple" && scales[axis] < 1)) return std::ceil(x);
    if (rounding == "floor" || rounding == "simple") return std::floor(x);
    return rounding == "round_prefer_ceil" ? std::floor(x + 0.5) : std::ceil(x - 0.5);
  }

  // How far a kernel's own coordinate may be off. Dividing by a power of two is taken as exact.
  double Doubt(const Precision& precision, size_t axis, double x) const {
    const bool corners = coordinates == "align_corners";
    int exponent = 0;
    const double ratio = corners ? Coordinate(axis, 1) : scales[axis];
    if (precision.ideal() || ratio == 0 || std::frexp(ratio, &exponent) == 0.5) return 0;
    // Coordinates are floats, whatever the values are.
    return (std::fabs(x) + 1) * 0x1p-21;
  }

  bool linear;
  std::string coordinates;
  std::string rounding;
  bool by_sizes;
  Shape input, result;
  std::vector<double> scales;
};

// A value on its way through the axes, and the largest input that went into it.
struct Resampled {
  Range range;
  double magnitude;
};

std::vector<Resampled> ResampleAxis(const Resize& resize, const Precision& precision, const Shape& shape,
                                    size_t axis, const std::vector<Resampled>& values) {
  const Lanes from(shape, axis);
  const int64_t length = resize.result[axis];
  std::vector<Resampled> result(ElementCount({from.count, length}));
  for (int64_t at = 0; at < length; ++at) {
    const double x = resize.Coordinate(axis, static_cast<double>(at));
    const double doubt = resize.Doubt(precision, axis, x);
    const auto clamp = [&](double position) {
      return std::clamp(position, 0.0, static_cast<double>(from.length - 1));
    };
    const std::array ends = {clamp(resize.linear ? x - doubt : resize.Nearest(axis, x - doubt)),
                             clamp(resize.linear ? x + doubt : resize.Nearest(axis, x + doubt)),
                             clamp(resize.linear ? x : resize.Nearest(axis, x))};
    for (int64_t lane = 0; lane < from.count; ++lane) {
      Resampled sample = {{kInfinity, -kInfinity}, 0};
      for (const double position : ends) {
        const auto below = static_cast<int64_t>(position);
        const double weight = position - static_cast<double>(below);
        const Resampled& a = values[from.Start(lane) + below * from.stride];
        const Resampled& b = weight > 0 ? (&a)[from.stride] : a;
        const auto mix = [&](double p, double q) { return weight > 0 ? p * (1 - weight) + q * weight : p; };
        sample.range = Hull(sample.range, {mix(a.range.low, b.range.low), mix(a.range.high, b.range.high)});
        sample.magnitude = std::max({sample.magnitude, a.magnitude, b.magnitude});
      }
      if (std::isnan(sample.range.low) && sample.range.high == -kInfinity) sample.range.high = kNan;
      result[(lane / from.stride * length + at) * from.stride + lane % from.stride] = sample;
    }
  }
  return result;
}

void ComputeResize(Call& call) {
  const Resize resize(call.operation);
  std::vector<Resampled> values;
  for (const double x : call.Reals(0)) values.push_back({Exactly(x), std::fabs(x)});
  Shape shape = resize.input;
  double roundings = 0;
  for (size_t axis = 0; axis < shape.size(); ++axis) {
    if (resize.scales[axis] == 1 && resize.coordinates != "tf_half_pixel_for_nn") continue;
    values = ResampleAxis(resize, call.precision, shape, axis, values);
    shape[axis] = resize.result[axis];
    if (resize.linear) roundings += 8;
  }
  for (int64_t i = 0; i < std::ssize(values); ++i) {
    const double error = roundings * (call.precision.unit * values[i].magnitude + call.precision.underflow);
    call.outputs[0].Put(i, {Near(values[i].range.low, error).low, Near(values[i].range.high, error).high});
  }
}

}  // namespace

void AddResize(OperatorTable& table) {
  table["resize"] = {[](const Operation& operation) { return Shaped(operation, Resize(operation).result); },
                     ComputeResize};
}

}  // namespace kcheck::reference
