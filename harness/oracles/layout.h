// Where each element of an operator's tensor lies in a kernel's buffer.
#pragma once

#include "core/digest.h"
#include "core/operand.h"
#include "core/tensor.h"

namespace kcheck {

class Layout {
 public:
  // Throws InputError where the layout does not suit the shape, or does not fit in `room` elements.
  Layout(const OperandSpec& spec, Shape shape, int64_t room, const Bindings& bindings);

  // The tensor's own shape, where the buffer's shape has the same axes in the layout's order.
  static Shape ShapeIn(const OperandSpec& spec, const Shape& stored);

  // The buffer's place for each element, in the operator's order.
  std::vector<int64_t> Places() const;
  // The places that fill up a last block, such as a texel's spare channels. The rest that no element has are
  // gaps.
  std::vector<int64_t> SparePlaces() const;
  bool has_spare_places() const { return padded_ != shape_; }
  bool fills_buffer() const { return ElementCount(shape_) == room_; }
  void AddTo(Digest& digest) const;

 private:
  struct Axis {
    int64_t block = 1;
    int64_t block_stride = 0;
    int64_t stride = 0;  // Within a block.
  };
  std::vector<int64_t> PlacesOf(const Shape& shape) const;

  Shape shape_;
  Shape padded_;  // To whole blocks.
  std::vector<Axis> axes_;
  int64_t offset_;
  int64_t room_;
};

}  // namespace kcheck
