// Sums of products as matrix products, a tile of columns at a time: the engine of matmul and conv.
#pragma once

#include "reference/activation.h"
#include "reference/sums.h"

namespace kcheck::reference {

// A tensor's elements as T: float, double or uint64_t. Floats are read in place.
template <typename T>
class Elements {
 public:
  explicit Elements(const Tensor& tensor) {
    if (std::is_same_v<T, float> && tensor.type.element == ElementType::kFloat) {
      data_ = reinterpret_cast<const T*>(tensor.data->data());
      return;
    }
    copy_.resize(tensor.type.count());
    for (int64_t i = 0; i < std::ssize(copy_); ++i) {
      copy_[i] = std::is_integral_v<T> ? static_cast<T>(IntegerAt(tensor, i)) : static_cast<T>(tensor.at(i));
    }
    data_ = copy_.data();
  }
  Elements(const Elements&) = delete;
  Elements& operator=(const Elements&) = delete;

  const T* data() const { return data_; }

 private:
  std::vector<T> copy_;
  const T* data_;
};

// The sum that a call makes: `terms` products of its first two inputs, and its third input, if any.
Sum ProductSum(const Call& call, int64_t terms, double alpha = 1, double beta = 1);

// Where a tile's results go, and what is added to them.
struct Placement {
  int64_t first = 0;
  int64_t row_stride = 0;
  int64_t addend_first = 0;
  int64_t addend_row_stride = 0;
  int64_t addend_column_stride = 0;
};

template <typename T>
class Product {
 public:
  Product(Call& call, const Sum& sum, int64_t rows, double beta = 1);

  int64_t tile_columns() const { return tile_columns_; }
  // [rows, terms]; it must outlive the tiles.
  void SetLeft(const T* left);
  // `right` is [terms, columns], and is overwritten.
  void PutTile(T* right, int64_t columns, const Placement& place);

  // Replaces the error of each output, for algorithms that are not plain sums.
  std::function<double(int64_t index)> error_of;

 private:
  void PutExactRow(int64_t row, int64_t columns, const Placement& place);
  void PutBoundedRow(int64_t row, int64_t columns, const Placement& place);
  void LoadAddends(int64_t row, int64_t columns, const Placement& place);
  bool exact() const {
    return std::is_same_v<T, float> && bound_.exact_in_float() && activation_.clamps() && !error_of;
  }

  Call& call_;
  Sum sum_;
  SumBound bound_;
  Activation activation_;
  int64_t rows_;
  int64_t tile_columns_;
  std::vector<double> addends_;
  const T* left_ = nullptr;
  std::vector<double> wide_left_, wide_right_, values_, row_addends_, low_, high_;
  std::vector<T> absolute_left_, narrow_;
};

// Calls `action` with a zero of the narrowest type in which Product can hold the inputs.
template <typename Action>
void WithProductType(const Call& call, const Sum& sum, Action action) {
  const auto fits = [&](size_t input) {
    const ElementType type = call.inputs[input].type.element;
    return SizeOf(type) <= 2 || type == ElementType::kFloat;
  };
  if (call.integers && sum.scale == 1 && Activation(call.operation).clamps() &&
      call.operation.Real("beta", 1) == 1) {
    action(uint64_t{0});
  } else if (fits(0) && fits(1) && sum.terms < (1 << 20) && (sum.left * sum.right).largest < 0x1p100) {
    action(0.0F);
  } else {
    action(0.0);
  }
}

}  // namespace kcheck::reference
