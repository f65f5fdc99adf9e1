#include "reference/product.h"

#include "reference/blas.h"

namespace kcheck::reference {
namespace {

template <typename T>
KCHECK_VECTORIZED void WidenAndStripSigns(const T* values, int64_t count, double* __restrict wide,
                                          T* absolute) {
  for (int64_t i = 0; i < count; ++i) wide[i] = values[i];
  for (int64_t i = 0; i < count; ++i) absolute[i] = static_cast<T>(std::fabs(wide[i]));
}

struct RowRule {
  SumBound bound;
  double scale;
  double magnitude_scale;
  double least;
  double most;
};

template <typename T>
KCHECK_VECTORIZED void BoundFiniteRow(RowRule rule, int64_t count, const double* values, const T* magnitudes,
                                      const double* addends, double* __restrict low,
                                      double* __restrict high) {
  for (int64_t i = 0; i < count; ++i) {
    const double value = rule.scale * values[i] + addends[i];
    const double error =
        rule.bound.Error(value, rule.magnitude_scale * magnitudes[i] + std::fabs(addends[i]));
    low[i] = std::min(std::max(value - error, rule.least), rule.most);
    high[i] = std::min(std::max(value + error, rule.least), rule.most);
  }
}

KCHECK_VECTORIZED void AddAndClamp(float* values, int64_t count, const double* addends, float least,
                                   float most) {
  for (int64_t i = 0; i < count; ++i) {
    values[i] = std::min(std::max(values[i] + static_cast<float>(addends[i]), least), most);
  }
}

template <typename T>
T* AtLeast(std::vector<T>& buffer, int64_t count) {
  if (std::ssize(buffer) < count) buffer.resize(count);
  return buffer.data();
}

}  // namespace

Sum ProductSum(const Call& call, int64_t terms, double alpha, double beta) {
  Sum sum = {
      .terms = terms, .left = SpreadOf(call.inputs[0]), .right = SpreadOf(call.inputs[1]), .scale = alpha};
  if (call.inputs.size() > 2) sum.addend = SpreadOf(call.inputs[2]) * SpreadOf(beta);
  if (SpreadOf(alpha).levels() > 1 || SpreadOf(beta).levels() > 1) sum.scale_error = 3 * call.precision.unit;
  if (call.integers && (alpha != 1 || beta != 1)) {
    Require(
        call.operation,
        static_cast<double>(terms) * (sum.left * sum.right).largest * std::fabs(alpha) + sum.addend.largest <
            0x1p53,
        "its reference cannot be exact for scaled sums of 2^53 or more; give a smaller 'fill'");
  }
  return sum;
}

template <typename T>
Product<T>::Product(Call& call, const Sum& sum, int64_t rows, double beta)
    : call_(call),
      sum_(sum),
      bound_(call.precision, sum),
      activation_(call.operation),
      rows_(rows),
      // Wide enough to repay BLAS for packing the left side, and otherwise small enough to stay in cache.
      tile_columns_(std::clamp<int64_t>((1 << 15) / (rows + sum.terms) / 64 * 64, 256, 512)) {
  if (call.inputs.size() > 2 && beta != 0) addends_ = ToDoubles(call.inputs[2]);
  for (double& addend : addends_) addend *= beta;
  for (auto* row : {&row_addends_, &low_, &high_}) row->resize(tile_columns_);
}

template <typename T>
void Product<T>::SetLeft(const T* left) {
  left_ = left;
  if constexpr (std::is_floating_point_v<T>) {
    const int64_t count = rows_ * sum_.terms;
    if (!exact()) WidenAndStripSigns(left, count, AtLeast(wide_left_, count), AtLeast(absolute_left_, count));
  }
}

template <typename T>
void Product<T>::PutTile(T* right, int64_t columns, const Placement& place) {
  T* narrow = AtLeast(narrow_, rows_ * columns);
  if (std::is_integral_v<T> || exact()) {
    Multiply(rows_, columns, sum_.terms, left_, right, narrow);
    for (int64_t row = 0; row < rows_; ++row) PutExactRow(row, columns, place);
  } else if constexpr (std::is_floating_point_v<T>) {
    double* wide_right = AtLeast(wide_right_, sum_.terms * columns);
    WidenAndStripSigns(right, sum_.terms * columns, wide_right, right);
    Multiply(rows_, columns, sum_.terms, wide_left_.data(), wide_right, AtLeast(values_, rows_ * columns));
    if (!call_.precision.ideal() && !error_of)
      Multiply(rows_, columns, sum_.terms, absolute_left_.data(), right, narrow);
    for (int64_t row = 0; row < rows_; ++row) PutBoundedRow(row, columns, place);
  }
}

template <typename T>
void Product<T>::LoadAddends(int64_t row, int64_t columns, const Placement& place) {
  if (addends_.empty()) return;
  const double* first = addends_.data() + place.addend_first + row * place.addend_row_stride;
  if (place.addend_column_stride == 0) {
    std::fill_n(row_addends_.data(), columns, double{*first});
  } else {
    std::copy_n(first, columns, row_addends_.data());
  }
}

template <typename T>
void Product<T>::PutExactRow(int64_t row, int64_t columns, const Placement& place) {
  Output& output = call_.outputs[0];
  const int64_t first = place.first + row * place.row_stride;
  T* values = narrow_.data() + row * columns;
  if constexpr (std::is_same_v<T, float>) {
    LoadAddends(row, columns, place);
    AddAndClamp(values, columns, row_addends_.data(), activation_.least(), activation_.most());
    output.PutExact(first, {values, values + columns});
  } else if constexpr (std::is_integral_v<T>) {
    for (int64_t i = 0; i < columns; ++i) {
      const int64_t addend =
          place.addend_first + row * place.addend_row_stride + i * place.addend_column_stride;
      const T bits = values[i] + (addends_.empty() ? 0 : static_cast<T>(IntegerAt(call_.inputs[2], addend)));
      Wide value = output.element() == ElementType::kUlong ? Wide{bits} : Wide{static_cast<int64_t>(bits)};
      if (activation_.least() == 0) value = std::max<Wide>(value, 0);
      if (activation_.most() == 6) value = std::min<Wide>(value, 6);
      output.PutInteger(first + i, value);
    }
  }
}

template <typename T>
void Product<T>::PutBoundedRow(int64_t row, int64_t columns, const Placement& place) {
  if constexpr (std::is_floating_point_v<T>) {
    Output& output = call_.outputs[0];
    const int64_t first = place.first + row * place.row_stride;
    const double* values = values_.data() + row * columns;
    const T* magnitudes = narrow_.data() + row * columns;
    LoadAddends(row, columns, place);
    // The magnitudes were themselves rounded.
    const double magnitude_scale =
        std::fabs(sum_.scale) * (1 + static_cast<double>(sum_.terms + 1) * std::numeric_limits<T>::epsilon());
    const double largest =
        static_cast<double>(sum_.terms) * (sum_.left * sum_.right).largest + sum_.addend.largest;
    if (sum_.left.finite && sum_.right.finite && sum_.addend.finite && largest < 0x1p1000 &&
        activation_.clamps() && !error_of) {
      BoundFiniteRow(RowRule{bound_, sum_.scale, magnitude_scale, activation_.least(), activation_.most()},
                     columns, values, magnitudes, row_addends_.data(), low_.data(), high_.data());
      output.Put(first, std::span(low_).first(columns), std::span(high_).first(columns));
      return;
    }
    for (int64_t i = 0; i < columns; ++i) {
      const double value = sum_.scale * values[i] + row_addends_[i];
      const double error =
          error_of ? error_of(first + i)
                   : bound_.Error(value, magnitude_scale * magnitudes[i] + std::fabs(row_addends_[i]));
      output.Put(first + i, activation_(call_.precision, Near(value, error)));
    }
  }
}

template class Product<float>;
template class Product<double>;
template class Product<uint64_t>;

}  // namespace kcheck::reference
