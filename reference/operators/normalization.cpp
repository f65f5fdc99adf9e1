// batch_normalization, instance_normalization, layer_normalization and lrn.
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
  operation.RequireInputs(2, 3);
  operation.AllowOnly({"axis", "epsilon", "stash_type"});
  LayerSize(operation);
  Epsilon(operation);
  const Shape& x = operation.inputs[0].shape;
  for (const TensorType& input : operation.inputs) {
    Require(operation, Broadcast(operation, x, input.shape) == x, "{} does not suit the input {}",
            ToString(input.shape), ToString(x));
  }
  return {operation.inputs[0]};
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
  // With the usual alpha, smaller inputs would hardly be normalised at all.
  table["lrn"] = {LrnTypes, ComputeLrn, true, nullptr,
                  [](const Operation&, std::vector<Fill>& fills) { fills[0] = {.low = -32, .high = 32}; }};
}

}  // namespace kcheck::reference
