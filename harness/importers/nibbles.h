// ONNX's 4-bit integers: two to a byte, the first in its low half.
#pragma once

#include "core/tensor.h"

namespace kcheck::importers {

// `type` is char or uchar, with the shape of the values.
inline Tensor UnpackedNibbles(const std::string& packed, const TensorType& type) {
  std::string bytes(type.count(), '\0');
  for (size_t i = 0; i < bytes.size(); ++i) {
    const int nibble = packed.at(i / 2) >> (i % 2 * 4) & 15;
    bytes[i] = static_cast<char>(nibble >= 8 && !IsUnsigned(type.element) ? nibble - 16 : nibble);
  }
  return {type, MakeBlob(std::move(bytes))};
}

inline Tensor PackedNibbles(const Tensor& values) {
  const int64_t count = values.type.count();
  std::string bytes((count + 1) / 2, '\0');
  for (int64_t i = 0; i < count; ++i)
    bytes[i / 2] = static_cast<char>(bytes[i / 2] | ((*values.data)[i] & 15) << (i % 2 * 4));
  return {{values.type.element, {(count + 1) / 2}}, MakeBlob(std::move(bytes))};
}

}  // namespace kcheck::importers
