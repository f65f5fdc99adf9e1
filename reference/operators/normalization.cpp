// Batch, instance, group, layer and RMS normalization, and lrn.
#include <random>

#include "reference/activation.h"
#include "reference/fold.h"
#include "reference/indexing.h"

namespace kcheck::reference {
namespace {

// (x - mean) / sqrt(variance + epsilon) * scale + bias, as written or folded to x * a + b.
class Normalizer {
 public:
  Normalizer(const Precision& precision, double epsilon, double mean, double variance, double mean_error = 0,
             double variance_error = 0)
      : precision_(precision),
        mean_(mean),
        mean_error_(mean_error),
        inverse_(1 / std::sqrt(variance + epsilon)) {
    const double doubt =
        variance_error + 2 * precision.unit * (std::fabs(variance) + epsilon) + precision.underflow;
    const double least = variance + epsilon - doubt;
    inverse_error_ = (least > 0 ? 1 / std::sqrt(least) / inverse_ - 1 : kInfinity) +
                     precision.Of(Builtin::kSqrt) + precision.Of(Builtin::kDivide) + 2 * precision.unit;
    if (precision.ideal()) inverse_error_ = 0;
  }

  Range operator()(double x, double scale, double bias) const {
    const double factor = std::fabs(scale * inverse_);
    const double magnitude = (std::fabs(x) + std::fabs(mean_)) * factor;
    // The folded form may work out its factor twice, so that the two do not cancel.
    const double twice =
        (precision_.Of(Builtin::kSqrt) + precision_.Of(Builtin::kDivide)) * std::fabs(mean_) * factor;
    const double error =
        (std::fabs(x - mean_) + mean_error_) * factor * inverse_error_ + mean_error_ * factor + twice +
        precision_.unit * (4 * magnitude + 2 * std::fabs(bias)) +
        precision_.underflow *
            (4 + 2 * factor + (std::fabs(x) + std::fabs(mean_)) * (1 + inverse_) + std::fabs(scale));
    return Near((x - mean_) * inverse_ * scale + bias, std::isnan(error) ? kInfinity : error);
  }

 private:
  const Precision& precision_;
  double mean_;
  double mean_error_;
  double inverse_;
  double inverse_error_;  // Relative.
};

double Epsilon(const Operation& operation) { return operation.Real("epsilon", 1e-5); }

// The variance may come from a second pass, from Welford's update, or from the mean of the squares.
Normalizer NormalizerOf(const Call& call, std::span<const double> x) {
  const auto count = static_cast<double>(x.size());
  const Precision& precision = call.precision;
  double mean = 0;
  double size = 0;
  double variance = 0;
  for (const double value : x) mean += value;
  mean /= count;
  for (const double value : x) {
    size += std::fabs(value) / count;
    variance += (value - mean) * (value - mean) / count;
  }
  const double relative = (count + 3) * precision.unit + MeanError(precision);
  const double mean_error = relative * size + count * precision.underflow;
  const double variance_error = relative * (variance + mean * mean) +
                                mean_error * (2 * std::fabs(mean) + mean_error) + count * precision.underflow;
  return {precision, Epsilon(call.operation), mean, variance, mean_error, variance_error};
}

std::vector<TensorType> ChannelNormalizationTypes(const Operation& operation) {
  const bool batch = operation.name == "batch_normalization";
  operation.RequireInputs(batch ? 5 : 3, batch ? 5 : 3);
  operation.AllowOnly(batch ? std::vector<std::string>{"epsilon", "momentum", "activation", "alpha"}
                            : std::vector<std::string>{"epsilon"});
  const Activation checked(operation);
  Epsilon(operation);
  const Shape& x = operation.inputs[0].shape;
  Require(operation, x.size() >= 2, "the input must be [batch, channels, ...], not {}", ToString(x));
  for (size_t i = 1; i < operation.inputs.size(); ++i) {
    Require(operation, operation.inputs[i].count() == x[1],
            "input {} must have {} elements, one for each channel", i + 1, x[1]);
  }
  return {operation.inputs[0]};
}

void ComputeChannelNormalization(Call& call) {
  const Activation activation(call.operation);
  const std::vector<double> x = call.Reals(0);
  const int64_t size = CountOf(call.shape(0), 2, call.shape(0).size());
  for (int64_t first = 0; first < std::ssize(x); first += size) {
    const auto parameter = [&](size_t input) {
      return call.inputs[input].at(first / size % call.shape(0)[1]);
    };
    const Normalizer normalizer =
        call.inputs.size() == 5
            ? Normalizer(call.precision, Epsilon(call.operation), parameter(3), parameter(4))
            : NormalizerOf(call, std::span(x).subspan(first, size));
    const double scale = parameter(1);
    const double bias = parameter(2);
    for (int64_t i = first; i < first + size; ++i) {
      call.outputs[0].Put(i, activation(call.precision, normalizer(x[i], scale, bias)));
    }
  }
}

int64_t LayerSize(const Operation& operation) {
  const Shape& x = operation.inputs[0].shape;
  return CountOf(x, CheckedAxis(operation, operation.Integer("axis", -1), x.size()), x.size());
}

std::vector<TensorType> LayerNormalizationTypes(const Operation& operation) {
  const bool rms = operation.name == "rms_normalization";
  operation.RequireInputs(rms ? 1 : 2, rms ? 2 : 3);
  operation.AllowOnly({"axis", "epsilon", "stash_type"});
  LayerSize(operation);
  Epsilon(operation);
  const Shape& x = operation.inputs[0].shape;
  for (const TensorType& input : operation.inputs) {
    Require(operation, Broadcast(operation, x, input.shape) == x, "{} does not suit the input {}",
            ToString(input.shape), ToString(x));
  }
  return {{operation.inputs[rms ? operation.inputs.size() - 1 : 0].element, x}};
}

void ComputeLayerNormalization(Call& call) {
  const std::vector<double> x = call.Reals(0);
  const Shape& shape = call.shape(0);
  const int64_t size = LayerSize(call.operation);
  Walk scales(shape, BroadcastStrides(call.shape(1), shape));
  Walk biases(shape, BroadcastStrides(call.inputs.back().type.shape, shape));
  for (int64_t first = 0; first < std::ssize(x); first += size) {
    const Normalizer normalizer = NormalizerOf(call, std::span(x).subspan(first, size));
    for (int64_t i = first; i < first + size; ++i) {
      const double bias = call.inputs.size() > 2 ? call.inputs[2].at(biases.Next()) : 0;
      call.outputs[0].Put(i, normalizer(x[i], call.inputs[1].at(scales.Next()), bias));
    }
  }
}

void ComputeRmsNormalization(Call& call) {
  const std::vector<double> x = call.Reals(0);
  const int64_t size = LayerSize(call.operation);
  const Spread spread = SpreadOf(call.inputs[0]);
  const double share = 1 / static_cast<double>(size);
  const SumBound bound(call.precision, {.terms = size,
                                        .left = spread,
                                        .right = spread,
                                        .scale = share,
                                        .scale_error = MeanError(call.precision)});
  Walk scales(call.shape(0), BroadcastStrides(call.inputs.back().type.shape, call.shape(0)));
  for (int64_t first = 0; first < std::ssize(x); first += size) {
    double mean = 0;
    for (int64_t i = first; i < first + size; ++i) mean += x[i] * x[i] * share;
    const Normalizer normalizer(call.precision, Epsilon(call.operation), 0, mean, 0, bound.Error(mean, mean));
    for (int64_t i = first; i < first + size; ++i)
      call.outputs[0].Put(i,
                          normalizer(x[i], call.inputs.size() > 1 ? call.inputs[1].at(scales.Next()) : 1, 0));
  }
}

int64_t GroupSize(const Operation& operation) {
  const Shape& x = operation.inputs[0].shape;
  const int64_t groups = operation.Integer("num_groups", 0);
  Require(operation, x.size() >= 2 && groups >= 1 && x[1] % groups == 0,
          "'num_groups' must divide the channels of {}", ToString(x));
  return CountOf(x, 1, x.size()) / groups;
}

// Before opset 21, ONNX had a scale and a bias for each group.
std::vector<TensorType> GroupNormalizationTypes(const Operation& operation) {
  operation.RequireInputs(1, 3);
  operation.AllowOnly({"num_groups", "epsilon", "stash_type"});
  GroupSize(operation);
  Epsilon(operation);
  for (size_t i = 1; i < operation.inputs.size(); ++i) {
    const int64_t count = operation.inputs[i].count();
    Require(operation, count == operation.inputs[0].shape[1] || count == operation.Integer("num_groups", 0),
            "input {} must have one element for each channel, or for each group", i + 1);
  }
  return {operation.inputs[0]};
}

void ComputeGroupNormalization(Call& call) {
  const std::vector<double> x = call.Reals(0);
  const int64_t size = GroupSize(call.operation);
  const int64_t item = CountOf(call.shape(0), 1, call.shape(0).size());
  const auto parameter = [&](size_t input, int64_t i, double absent) {
    return input < call.inputs.size()
               ? call.inputs[input].at(i % item / (item / call.inputs[input].type.count()))
               : absent;
  };
  for (int64_t first = 0; first < std::ssize(x); first += size) {
    const Normalizer normalizer = NormalizerOf(call, std::span(x).subspan(first, size));
    for (int64_t i = first; i < first + size; ++i)
      call.outputs[0].Put(i, normalizer(x[i], parameter(1, i, 1), parameter(2, i, 0)));
  }
}

// One term of a long row moves an output by less than a half's rounding. So each row keeps only its ends and
// a few others.
std::optional<std::vector<Fill>> SparseRows(const TensorType& type, int64_t length, std::vector<Fill> fills) {
  constexpr int64_t kLongRow = 64;
  constexpr int kOthers = 6;
  Fill& fill = fills[0];
  if (fill.data || fill.low > 0 || fill.high <= 0 || length < kLongRow) return std::nullopt;
  fill.step = std::max(fill.step, std::ldexp(0.5, std::ilogb(std::max(-fill.low, fill.high))));
  const Tensor dense = Materialize(type, fill);
  std::vector<double> values(type.count());
  std::mt19937_64 random(fill.seed);
  const auto keep = [&](int64_t i) { values[i] = dense.at(i); };
  for (int64_t first = 0; first < std::ssize(values); first += length) {
    keep(first);
    keep(first + length - 1);
    for (int other = 0; other < kOthers; ++other) keep(first + static_cast<int64_t>(random() % length));
  }
  fill = {.data = FromDoubles(type, values).data};
  return fills;
}

std::optional<std::vector<Fill>> SparseHalfRows(const Operation& operation, std::vector<Fill> fills,
                                                const Arithmetic& arithmetic) {
  const TensorType& x = operation.inputs[0];
  const bool rms = operation.name == "rms_normalization";
  // A variance in half arithmetic has no useful bound, however few terms count.
  if (x.element != ElementType::kHalf || !(rms || arithmetic.method.half_storage)) return std::nullopt;
  return SparseRows(x, rms ? LayerSize(operation) : GroupSize(operation), std::move(fills));
}

std::vector<TensorType> LrnTypes(const Operation& operation) {
  operation.RequireInputs(1, 1);
  operation.AllowOnly({"size", "alpha", "beta", "bias"});
  for (const char* key : {"alpha", "beta", "bias"}) operation.Real(key, 0);
  Require(operation, operation.Integer("size", 0) >= 1, "it needs the attribute 'size', of 1 or more");
  Require(operation, operation.inputs[0].shape.size() >= 2, "the input must be [batch, channels, ...]");
  return operation.inputs;
}

void ComputeLrn(Call& call) {
  const Precision& precision = call.precision;
  const int64_t size = call.operation.Integer("size", 1);
  const double alpha = call.operation.Real("alpha", 1e-4) / static_cast<double>(size);
  const double beta = call.operation.Real("beta", 0.75);
  const double bias = call.operation.Real("bias", 1);
  const std::vector<double> x = call.Reals(0);
  const Lanes lanes(call.shape(0), 1);
  const double sum_error =
      static_cast<double>(std::min(size, lanes.length) + 3) * precision.unit + MeanError(precision);
  for (int64_t i = 0; i < std::ssize(x); ++i) {
    const int64_t channel = i / lanes.stride % lanes.length;
    double squares = 0;
    for (int64_t offset = -std::min(channel, (size - 1) / 2);
         offset <= std::min(lanes.length - 1 - channel, size / 2); ++offset) {
      squares += x[i + offset * lanes.stride] * x[i + offset * lanes.stride];
    }
    const double base = bias + alpha * squares;
    const double base_error =
        sum_error * (std::fabs(bias) + std::fabs(alpha) * squares) + precision.underflow * (2 + squares);
    const double relative =
        std::fabs(beta) * (base_error / std::fabs(base) + precision.unit * std::fabs(std::log(base))) +
        precision.Of(Builtin::kPow) + MeanError(precision);
    const double value = x[i] / std::pow(base, beta);
    call.outputs[0].Put(i, Near(value, relative * std::fabs(value) + precision.underflow));
  }
}

}  // namespace

void AddNormalizations(OperatorTable& table) {
  table["batch_normalization"] = {
      ChannelNormalizationTypes, ComputeChannelNormalization, true, nullptr,
      [](const Operation&, std::vector<Fill>& fills) { fills[4] = {.low = 0.25, .high = 2}; }};
  table["instance_normalization"] = {ChannelNormalizationTypes, ComputeChannelNormalization};
  table["layer_normalization"] = {LayerNormalizationTypes, ComputeLayerNormalization};
  table["rms_normalization"] = {
      LayerNormalizationTypes,
      ComputeRmsNormalization,
      false,
      [](const Operation& operation, const Method&) {
        return SumShape{.terms = LayerSize(operation), .factors = {0, 0}, .scaled = true};
      },
      nullptr,
      SparseHalfRows};
  table["group_normalization"] = {GroupNormalizationTypes, ComputeGroupNormalization, false, nullptr, nullptr,
                                  SparseHalfRows};
  // With the usual alpha, smaller inputs would hardly be normalised at all.
  table["lrn"] = {LrnTypes, ComputeLrn, true, nullptr,
                  [](const Operation&, std::vector<Fill>& fills) { fills[0] = {.low = -32, .high = 32}; }};
}

}  // namespace kcheck::reference
