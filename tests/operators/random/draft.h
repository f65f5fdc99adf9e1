// What the recipes for random operations share.
#pragma once

#include <algorithm>
#include <numeric>

#include "core/text.h"
#include "tests/operators/random/variants.h"

namespace kcheck::testing {

// An operation under construction.
struct Draft : Operation {
  Draft(const std::string& operator_name, Random& source) : Operation{operator_name}, random(source) {}

  void Set(const std::string& key, int64_t number) { attributes[key] = Shape{number}; }
  void SetReal(const std::string& key, int64_t least_eighths, int64_t most_eighths) {
    attributes[key] = std::vector{static_cast<double>(random.Between(least_eighths, most_eighths)) / 8};
  }
  void SetWord(const std::string& key, std::string_view choices) {
    attributes[key] = random.Pick(SplitWords(choices));
  }
  void MaybeActivate() {
    if (!IsFloat(element) || random.OneIn(2)) return;
    SetWord("activation", name == "gemm" ? "relu relu6 sigmoid tanh" : "relu relu6 sigmoid tanh leaky_relu");
  }
  void Add(const Shape& shape) { inputs.push_back({element, shape}); }
  // Adds an input of a few hundred elements.
  Shape AddAny(int64_t least_rank = 1) {
    const int64_t rank = random.Between(least_rank, 4);
    Shape shape = random.Sizes(rank, 1, rank > 2 ? 5 : 12);
    shape[random.Between(0, rank - 1)] = random.Between(2, rank == 1 ? 300 : 23);
    Add(shape);
    return shape;
  }
  // Sets an attribute to an axis, counted from either end, and gives it counted from the front.
  int64_t SetAxis(const Shape& shape) {
    const int64_t axis = random.Between(0, std::ssize(shape) - 1);
    Set("axis", random.OneIn(2) ? axis : axis - std::ssize(shape));
    return axis;
  }
  Shape Permutation(int64_t count) {
    Shape order(count);
    std::iota(order.begin(), order.end(), 0);
    for (int64_t i = count - 1; i > 0; --i) std::swap(order[i], order[random.Between(0, i)]);
    return order;
  }
  Shape SomeAxes(int64_t rank) {
    Shape axes = Permutation(rank);
    axes.resize(random.Between(1, rank));
    return axes;
  }
  // A shape that broadcasts to `shape`.
  Shape Narrowed(Shape shape) {
    if (random.OneIn(3)) return shape;
    for (int64_t& size : shape) size = random.OneIn(3) ? 1 : size;
    return {shape.begin() + (shape.empty() ? 0 : random.Between(0, std::ssize(shape) - 1)), shape.end()};
  }

  Random& random;
  ElementType element = ElementType::kFloat;
};

inline Shape Joined(Shape front, const Shape& back) {
  front.insert(front.end(), back.begin(), back.end());
  return front;
}

// operations.cpp
void Convolution(Draft& draft);
void Product(Draft& draft);

// language_models.cpp
void Rotation(Draft& draft);
void Attention(Draft& draft);
void Quantizing(Draft& draft);
void IntegerProduct(Draft& draft);
void BlockedProduct(Draft& draft);
void Scatter(Draft& draft);

}  // namespace kcheck::testing
