// max_pool and average_pool. The global ones are reductions.
#include "reference/fold.h"
#include "reference/operator.h"
#include "reference/window.h"

namespace kcheck::reference {
namespace {

Window PoolWindow(const Operation& operation) {
  operation.RequireInputs(1, 1);
  Require(operation, operation.Has("kernel_shape"), "it needs the attribute 'kernel_shape'");
  return {operation, operation.Integers("kernel_shape", SpatialRank(operation), 1)};
}

// What one output reads along one axis.
struct PoolSpan {
  int64_t first = 0;
  int64_t count = 0;
  int64_t padded_count = 0;  // With the padding, but not what ceil_mode adds beyond it.
};

std::vector<PoolSpan> PoolSpans(const WindowAxis& axis) {
  std::vector<PoolSpan> spans(axis.output);
  for (int64_t at = 0; at < axis.output; ++at) {
    for (int64_t tap = 0; tap < axis.kernel; ++tap) {
      const int64_t source = axis.Source(at, tap);
      if (axis.Inside(source) && spans[at].count++ == 0) spans[at].first = source;
      if (source < axis.input + axis.pad_after) ++spans[at].padded_count;
    }
  }
  return spans;
}

// Adds each window's values to a copy of `empty`, then calls finish(output, fold, count, padded count).
template <typename Number, typename Fold, typename Finish>
void FoldWindows(const Call& call, const Fold& empty, Finish finish) {
  const Window window = PoolWindow(call.operation);
  const auto& [depth, height, width] = window.axes;
  const std::array spans = {PoolSpans(depth), PoolSpans(height), PoolSpans(width)};
  const std::vector<Number> x = call.Numbers<Number>(0);
  int64_t output = 0;
  for (int64_t plane = 0; plane < call.shape(0)[0] * call.shape(0)[1]; ++plane) {
    for (const PoolSpan& z : spans[0]) {
      for (const PoolSpan& y : spans[1]) {
        for (const PoolSpan& across : spans[2]) {
          Fold fold = empty;
          for (int64_t i = 0; i < z.count; ++i) {
            for (int64_t j = 0; j < y.count; ++j) {
              const int64_t row = (plane * depth.input + z.first + i * depth.dilation) * height.input +
                                  y.first + j * height.dilation;
              for (int64_t k = 0; k < across.count; ++k)
                fold.Add(x[row * width.input + across.first + k * width.dilation]);
            }
          }
          finish(output++, fold, z.count * y.count * across.count,
                 z.padded_count * y.padded_count * across.padded_count);
        }
      }
    }
  }
}

struct LargestInteger {
  void Add(Wide value) { best = std::max(best, value); }
  Wide best = std::numeric_limits<int64_t>::min();
};

// A window that lies wholly in the padding has no defined result.
void ComputeMaxPool(Call& call) {
  Output& output = call.outputs[0];
  if (call.integers) {
    return FoldWindows<Wide>(call, LargestInteger(),
                             [&](int64_t i, const LargestInteger& fold, int64_t count, int64_t) {
                               count > 0 ? output.PutInteger(i, fold.best) : output.Put(i, kAnything);
                             });
  }
  FoldWindows<double>(call, Extreme(true), [&](int64_t i, const Extreme& fold, int64_t count, int64_t) {
    output.Put(i, count > 0 ? fold.range() : kAnything);
  });
}

void ComputeAveragePool(Call& call) {
  const bool with_padding = call.operation.Integer("count_include_pad", 0) != 0;
  const Spread spread = SpreadOf(call.inputs[0]);
  std::map<int64_t, SumBound> bounds;
  FoldWindows<double>(call, Total(), [&](int64_t i, const Total& total, int64_t inside, int64_t padded) {
    const int64_t count = with_padding ? padded : inside;
    if (count == 0) return call.outputs[0].Put(i, kAnything);
    if (call.integers) return call.outputs[0].Put(i, Exactly(total.value() / static_cast<double>(count)));
    auto bound = bounds.find(count);
    if (bound == bounds.end())
      bound = bounds.emplace(count, MeanBound(call.precision, spread, count, count)).first;
    call.outputs[0].Put(i, total.Within(bound->second, 1 / static_cast<double>(count)));
  });
}

std::vector<TensorType> PoolTypes(const Operation& operation) {
  operation.AllowOnly({"kernel_shape", "strides", "pads", "dilations", "ceil_mode",
                       operation.name == "max_pool" ? "storage_order" : "count_include_pad"});
  const Window window = PoolWindow(operation);
  return Shaped(operation, window.OutputShape(operation.inputs[0].shape[0], operation.inputs[0].shape[1]));
}

}  // namespace

void AddPoolings(OperatorTable& table) {
  table["max_pool"] = {PoolTypes, ComputeMaxPool};
  table["average_pool"] = {
      PoolTypes, ComputeAveragePool, true, [](const Operation& operation, const Method&) {
        return SumShape{.terms = PoolWindow(operation).taps(), .factors = {0}, .scaled = true};
      }};
}

}  // namespace kcheck::reference
