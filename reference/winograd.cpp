// Y = A' [sum over channels of (G g G') * (B' d B)] A. A rounding in a transform is at most a unit of the
// same expression over absolute values, which is far above the direct sum's magnitude. The sum over channels
// rounds only what the transforms gave, after their terms have cancelled.
#include "reference/winograd.h"

#include "reference/blas.h"

namespace kcheck::reference {
namespace {

// Lavin and Gray's matrices, for the points 0, 1, -1 (2, -2) and infinity.
struct WinogradMatrices {
  int64_t outputs;
  int64_t points;
  std::vector<double> input;   // B'
  std::vector<double> filter;  // G
  std::vector<double> output;  // A', without its signs
};

WinogradMatrices MatricesFor(int tile) {
  if (tile == 2) {
    return {2,
            4,
            {1, 0, -1, 0, 0, 1, 1, 0, 0, -1, 1, 0, 0, 1, 0, -1},
            {1, 0, 0, 0.5, 0.5, 0.5, 0.5, -0.5, 0.5, 0, 0, 1},
            {1, 1, 1, 0, 0, 1, 1, 1}};
  }
  constexpr double kSixth = 1.0 / 6;
  return {4,
          6,
          {4, 0,  -5, 0, 1, 0, 0, -4, -4, 1,  1, 0, 0, 4, -4, -1, 1, 0,
           0, -2, -1, 2, 1, 0, 0, 2,  -1, -2, 1, 0, 0, 4, 0,  -5, 0, 1},
          {0.25, 0, 0, -kSixth, -kSixth, -kSixth, -kSixth, kSixth, -kSixth, kSixth / 4, kSixth / 2, kSixth,
           kSixth / 4, -kSixth / 2, kSixth, 0, 0, 1},
          {1, 1, 1, 1, 1, 0, 0, 1, 1, 2, 2, 0, 0, 1, 1, 4, 4, 0, 0, 1, 1, 8, 8, 1}};
}

// matrix * square * matrix', from `in(row, column)` to `out(row, column, value)`.
template <typename In, typename Out>
void Sandwich(const std::vector<double>& matrix, int64_t rows, In in, Out out) {
  const int64_t size = std::ssize(matrix) / rows;
  std::array<std::array<double, 6>, 6> half = {};
  for (int64_t k = 0; k < size; ++k) {
    for (int64_t j = 0; j < size; ++j) {
      const double value = in(k, j);
      for (int64_t i = 0; i < rows; ++i) half[i][j] += matrix[i * size + k] * value;
    }
  }
  for (int64_t i = 0; i < rows; ++i) {
    for (int64_t j = 0; j < rows; ++j) {
      double value = 0;
      for (int64_t k = 0; k < size; ++k) value += half[i][k] * matrix[j * size + k];
      out(i, j, value);
    }
  }
}

struct WinogradRule {
  WinogradRule(const Precision& precision, const Sum& sum, int tile, int64_t channels)
      // Both sides of three transforms round, and so does the product.
      : of_transforms(std::expm1(28 * precision.unit)),
        of_sum(std::expm1(static_cast<double>(channels) * precision.unit)),
        floor(400 * static_cast<double>(channels) * precision.underflow *
              (1 + 100 * sum.left.largest + sum.right.largest)) {
    const double grid = std::min((sum.left * sum.right).grid / 4, sum.addend.grid);
    if (tile == 2 && std::min({grid, sum.left.grid, sum.right.grid / 4}) >= precision.underflow)
      exact_up_to = std::ldexp(grid, precision.format.digits);
  }
  double Error(double magnitude, double cancelled) const {
    if (magnitude <= exact_up_to) return 0;
    return of_transforms * magnitude + of_sum * (cancelled + of_transforms * magnitude) + floor;
  }

  double of_transforms;
  double of_sum;
  double floor;
  double exact_up_to = -1;
};

// Each output over absolute values. With `cancel`, they are taken after the two input transforms.
std::vector<float> WinogradMagnitudes(const Call& call, const Window& window, bool cancel) {
  const auto operand = [&](double value) { return cancel ? value : std::fabs(value); };
  WinogradMatrices matrices = MatricesFor(call.arithmetic.method.winograd);
  for (auto* matrix : {&matrices.input, &matrices.filter})
    std::ranges::transform(*matrix, matrix->begin(), operand);
  const WindowAxis& height = window.axes[1];
  const WindowAxis& width = window.axes[2];
  const int64_t groups = call.operation.Integer("group", 1);
  const int64_t channels = call.shape(1)[1];
  const int64_t filters = call.shape(1)[0] / groups;
  const int64_t points = matrices.points;
  const int64_t tile = matrices.outputs;
  const int64_t across = (width.output + tile - 1) / tile;
  const int64_t tiles = across * ((height.output + tile - 1) / tile);
  constexpr int64_t kBatch = 64;

  std::vector<float> magnitudes(call.types[0].count());
  std::vector<double> u(points * points * filters * channels);
  std::vector<double> v(points * points * channels * kBatch);
  std::vector<double> m(points * points * filters * kBatch);
  for (int64_t plane = 0; plane < call.shape(0)[0] * groups; ++plane) {
    const int64_t group = plane % groups;
    for (int64_t pair = 0; pair < filters * channels; ++pair) {
      Sandwich(
          matrices.filter, points,
          [&](int64_t y, int64_t x) {
            return operand(call.inputs[1].at((group * filters * channels + pair) * 9 + y * 3 + x));
          },
          [&](int64_t y, int64_t x, double value) {
            u[(y * points + x) * filters * channels + pair] = std::fabs(value);
          });
    }
    for (int64_t first = 0; first < tiles; first += kBatch) {
      const int64_t count = std::min(kBatch, tiles - first);
      for (int64_t i = 0; i < channels * count; ++i) {
        const int64_t at = first + i % count;
        const auto input = [&](int64_t y, int64_t x) {
          const int64_t row = height.Source(at / across * tile, y);
          const int64_t column = width.Source(at % across * tile, x);
          if (!height.Inside(row) || !width.Inside(column)) return 0.0;
          return operand(call.inputs[0].at((plane * channels + i / count) * window.inputs() +
                                           row * width.input + column));
        };
        Sandwich(matrices.input, points, input, [&](int64_t y, int64_t x, double value) {
          v[(y * points + x) * channels * count + i] = std::fabs(value);
        });
      }
      for (int64_t point = 0; point < points * points; ++point) {
        Multiply(filters, count, channels, u.data() + point * filters * channels,
                 v.data() + point * channels * count, m.data() + point * filters * count);
      }
      for (int64_t i = 0; i < filters * count; ++i) {
        const int64_t at = first + i % count;
        const double bias =
            call.inputs.size() > 2 ? std::fabs(call.inputs[2].at(group * filters + i / count)) : 0;
        const auto output = [&](int64_t y, int64_t x, double magnitude) {
          const int64_t row = at / across * tile + y;
          const int64_t column = at % across * tile + x;
          if (row >= height.output || column >= width.output) return;
          magnitudes[(plane * filters + i / count) * window.outputs() + row * width.output + column] =
              static_cast<float>(magnitude + bias);
        };
        Sandwich(
            matrices.output, tile,
            [&](int64_t y, int64_t x) { return m[(y * points + x) * filters * count + i]; }, output);
      }
    }
  }
  return magnitudes;
}

}  // namespace

bool UsesWinograd(const Method& method, const Window& window) {
  const auto suits = [](const WindowAxis& axis) {
    return axis.kernel == 3 && axis.stride == 1 && axis.dilation == 1;
  };
  return method.winograd != 0 && window.rank == 2 && suits(window.axes[1]) && suits(window.axes[2]);
}

std::vector<float> WinogradErrors(const Call& call, const Window& window, const Sum& sum) {
  const WinogradRule rule(call.precision, sum, call.arithmetic.method.winograd, call.shape(1)[1]);
  std::vector<float> errors = WinogradMagnitudes(call, window, false);
  const std::vector<float> cancelled = WinogradMagnitudes(call, window, true);
  for (size_t i = 0; i < errors.size(); ++i)
    errors[i] = static_cast<float>(rule.Error(errors[i], cancelled[i]));
  return errors;
}

}  // namespace kcheck::reference
