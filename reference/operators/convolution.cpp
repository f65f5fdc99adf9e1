// conv and conv_transpose, as products of the weights with tiles of gathered windows.
#include "reference/blas.h"
#include "reference/indexing.h"
#include "reference/product.h"
#include "reference/window.h"
#include "reference/winograd.h"

namespace kcheck::reference {
namespace {

struct Convolution {
  explicit Convolution(const Operation& operation)
      : transposed(operation.name == "conv_transpose"),
        window(operation, CheckedKernel(operation), transposed),
        groups(operation.Integer("group", 1)) {
    const Shape& x = operation.inputs[0].shape;
    const Shape& w = operation.inputs[1].shape;
    Require(operation,
            groups >= 1 && groups <= std::max<int64_t>(x[1], 1) && w[0] % groups == 0 &&
                x[1] == (transposed ? w[0] : w[1] * groups),
            "the weights {} do not suit the input {} with 'group' {}", ToString(w), ToString(x), groups);
    channels = x[1] / groups;
    filters = transposed ? w[1] : w[0] / groups;
    Require(operation, operation.inputs.size() < 3 || operation.inputs[2].count() == filters * groups,
            "the bias must have {} elements, one for each output channel", filters * groups);
  }

  static Shape CheckedKernel(const Operation& operation) {
    operation.RequireInputs(2, 3);
    const size_t rank = SpatialRank(operation);
    const Shape& w = operation.inputs[1].shape;
    Require(operation, w.size() == rank + 2, "the weights {} must have the input's rank, {}", ToString(w),
            rank + 2);
    Shape kernel(w.begin() + 2, w.end());
    Require(operation,
            !operation.Has("kernel_shape") || operation.Integers("kernel_shape", rank, 1) == kernel,
            "'kernel_shape' is not that of the weights {}", ToString(w));
    return kernel;
  }

  int64_t terms() const { return channels * window.taps(); }

  // The input that a tap of an output reads, or -1.
  int64_t Source(const WindowAxis& axis, int64_t at, int64_t tap) const {
    const int64_t spread = at + axis.pad_before - tap * axis.dilation;
    const int64_t source = !transposed                 ? axis.Source(at, tap)
                           : spread % axis.stride == 0 ? spread / axis.stride
                                                       : -1;
    return axis.Inside(source) ? source : -1;
  }

  bool transposed;
  Window window;
  int64_t groups;
  int64_t channels;  // In a group.
  int64_t filters;   // In a group.
};

// Evenly spaced inputs that go to evenly spaced places in a tile. The same runs serve every channel.
struct GatherRun {
  int64_t from;
  int64_t to;
  int64_t count;
};

std::vector<GatherRun> GatherRuns(const Convolution& conv, int64_t first, int64_t columns) {
  const auto& [depth, height, width] = conv.window.axes;
  const int64_t step = conv.transposed ? width.stride : 1;
  std::vector<GatherRun> runs;
  for (int64_t tap = 0; tap < conv.window.taps(); ++tap) {
    for (int64_t at = first; at < first + columns;) {
      const int64_t row = at / width.output;
      const int64_t row_start = row * width.output;
      int64_t begin = at - row_start;
      int64_t end = std::min(width.output, first + columns - row_start);
      at = row_start + end;
      const int64_t z = conv.Source(depth, row / height.output, tap / width.kernel / height.kernel);
      const int64_t y = conv.Source(height, row % height.output, tap / width.kernel % height.kernel);
      if (z < 0 || y < 0) continue;
      while (begin < end && conv.Source(width, begin, tap % width.kernel) < 0) ++begin;
      while (begin < end && conv.Source(width, end - 1, tap % width.kernel) < 0) --end;
      if (begin == end) continue;
      const GatherRun run = {
          (z * height.input + y) * width.input + conv.Source(width, begin, tap % width.kernel),
          tap * columns + row_start + begin - first, (end - 1 - begin) / step + 1};
      if (width.stride == 1 && !runs.empty() && runs.back().from + runs.back().count == run.from &&
          runs.back().to + runs.back().count == run.to) {
        runs.back().count += run.count;
      } else {
        runs.push_back(run);
      }
    }
  }
  return runs;
}

template <typename T>
KCHECK_VECTORIZED void GatherWindows(const std::vector<GatherRun>& runs, int64_t from_step, int64_t to_step,
                                     const T* plane, T* __restrict tile) {
  for (const auto [from, to, count] : runs) {
    if (from_step == 1 && to_step == 1) {
      std::copy_n(plane + from, count, tile + to);
    } else if (from_step == 2) {
      for (int64_t i = 0; i < count; ++i) tile[to + i] = plane[from + 2 * i];
    } else {
      for (int64_t i = 0; i < count; ++i) tile[to + i * to_step] = plane[from + i * from_step];
    }
  }
}

// A transposed convolution's weights are [channels, filters, taps] in each group.
template <typename T>
std::vector<T> FiltersFirst(const Convolution& conv, const T* weights) {
  const int64_t taps = conv.window.taps();
  std::vector<T> swapped(conv.groups * conv.filters * conv.terms());
  Walk walk({conv.groups, conv.filters, conv.channels, taps},
            {conv.filters * conv.terms(), taps, conv.filters * taps, 1});
  for (T& weight : swapped) weight = weights[walk.Next()];
  return swapped;
}

template <typename T>
void Convolve(Call& call, const Convolution& conv, const Sum& sum) {
  const Window& window = conv.window;
  const Elements<T> x(call.inputs[0]);
  const Elements<T> w(call.inputs[1]);
  const std::vector<T> swapped = conv.transposed ? FiltersFirst(conv, w.data()) : std::vector<T>();
  const T* weights = conv.transposed ? swapped.data() : w.data();
  Product<T> product(call, sum, conv.filters);
  if (!conv.transposed && !call.precision.ideal() && UsesWinograd(call.arithmetic.method, window)) {
    product.error_of = [errors = WinogradErrors(call, window, sum)](int64_t index) { return errors[index]; };
  }
  const int64_t width = std::min(product.tile_columns(), window.outputs());
  const int64_t planes = call.shape(0)[0] * conv.groups;
  const int64_t stride = window.axes[2].stride;
  std::vector<T> tile(conv.terms() * width);
  for (int64_t first = 0; first < window.outputs(); first += width) {
    const int64_t columns = std::min(width, window.outputs() - first);
    const std::vector<GatherRun> runs = GatherRuns(conv, first, columns);
    // The padding stays zero from one plane to the next.
    std::ranges::fill(tile, T{0});
    for (int64_t plane = 0; plane < planes; ++plane) {
      const int64_t group = plane % conv.groups;
      if (conv.groups > 1 || first + plane == 0)
        product.SetLeft(weights + group * conv.filters * conv.terms());
      for (int64_t channel = 0; channel < conv.channels; ++channel) {
        GatherWindows(runs, conv.transposed ? 1 : stride, conv.transposed ? stride : 1,
                      x.data() + (plane * conv.channels + channel) * window.inputs(),
                      tile.data() + channel * window.taps() * columns);
      }
      product.PutTile(tile.data(), columns,
                      {.first = plane * conv.filters * window.outputs() + first,
                       .row_stride = window.outputs(),
                       .addend_first = group * conv.filters,
                       .addend_row_stride = 1});
    }
  }
}

std::vector<TensorType> ConvolutionTypes(const Operation& operation) {
  std::vector<std::string> keys = {"strides",      "pads",       "dilations", "group",
                                   "kernel_shape", "activation", "alpha"};
  if (operation.name == "conv_transpose") keys.insert(keys.end(), {"output_padding", "output_shape"});
  operation.AllowOnly(keys);
  const Activation checked(operation);
  const Convolution conv(operation);
  return Shaped(operation, conv.window.OutputShape(operation.inputs[0].shape[0], conv.filters * conv.groups));
}

void ComputeConvolution(Call& call) {
  const Convolution conv(call.operation);
  const Sum sum = ProductSum(call, conv.terms());
  WithProductType(call, sum, [&](auto zero) { Convolve<decltype(zero)>(call, conv, sum); });
}

SumShape ConvolutionSum(const Operation& operation, const Method& method) {
  const Convolution conv(operation);
  SumShape sum = {.terms = conv.terms(), .factors = {0, 1}};
  if (operation.inputs.size() > 2) sum.addends = {2};
  if (UsesWinograd(method, conv.window)) {
    // F(4 x 4) divides by 6, so nothing is exact. F(2 x 2) quarters the grid, and a 9-term sum grows to 64.
    if (method.winograd != 2) return {};
    sum.growth = 32;
  }
  return sum;
}

}  // namespace

void AddConvolutions(OperatorTable& table) {
  table["conv"] = table["conv_transpose"] = {ConvolutionTypes, ComputeConvolution, true, ConvolutionSum};
}

}  // namespace kcheck::reference
