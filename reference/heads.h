// A tensor of attention heads: [batch, heads, tokens, size], or [batch, tokens, heads * size].
#pragma once

#include "reference/operator.h"

namespace kcheck::reference {

struct Heads {
  // `key` is the attribute that counts the heads, which three axes need.
  Heads(const Operation& operation, size_t input, std::string_view key) {
    const Shape& shape = operation.inputs[input].shape;
    Require(operation, IsFloat(operation.inputs[input].element) && (shape.size() == 3 || shape.size() == 4),
            "input {} must be floats of [batch, heads, tokens, size] or [batch, tokens, heads * size]",
            input + 1);
    joined = shape.size() == 3;
    count = joined ? operation.Integer(key, 0) : shape[1];
    Require(operation, count >= 1 && (!joined || shape[2] % count == 0),
            "'{}' must divide the last axis of {} into heads", key, ToString(shape));
    batch = shape[0];
    tokens = shape[joined ? 1 : 2];
    size = joined ? shape[2] / count : shape[3];
  }

  // Where one token's vector of one head starts.
  int64_t Start(int64_t item, int64_t head, int64_t token) const {
    return (joined ? (item * tokens + token) * count + head : (item * count + head) * tokens + token) * size;
  }
  Shape shape() const {
    return joined ? Shape{batch, tokens, count * size} : Shape{batch, count, tokens, size};
  }

  bool joined;
  int64_t batch, count, tokens, size;
};

}  // namespace kcheck::reference
