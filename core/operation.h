// An operator applied to inputs of known types: what kernels/ generates and reference/ evaluates.
// Names, attributes and meanings are ONNX's, in snake_case, where ONNX has them.
#pragma once

#include <map>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "core/tensor.h"

namespace kcheck {

// One number is a list of one.
using Attribute = std::variant<std::vector<int64_t>, std::vector<double>, std::string>;

// The getters throw InputError, without a place, where an attribute is of the wrong kind.
struct Operation {
  std::string name;
  std::map<std::string, Attribute, std::less<>> attributes;
  std::vector<TensorType> inputs;

  bool Has(std::string_view key) const { return attributes.contains(key); }
  int64_t Integer(std::string_view key, int64_t fallback) const;
  double Real(std::string_view key, double fallback) const;
  std::string Text(std::string_view key, std::string_view fallback) const;
  // Empty where it is absent.
  std::vector<int64_t> Integers(std::string_view key) const;
  std::vector<double> Reals(std::string_view key) const;
  // Exactly `count` of them: one number, or `fallback`, stands for all.
  std::vector<int64_t> Integers(std::string_view key, size_t count, int64_t fallback) const;

  // Throws InputError for any other attribute, naming the nearest.
  void AllowOnly(const std::vector<std::string>& keys) const;
  void RequireInputs(size_t least, size_t most) const;

  bool operator==(const Operation&) const = default;
};

// How a generated kernel holds and computes its floats, where that is not as the tensors' own type says.
// The generator states it and the reference widens its bound by exactly this.
struct Method {
  bool half_storage = false;     // Inputs and outputs are rounded to half.
  bool half_arithmetic = false;  // Every operation is rounded to half.
  int winograd = 0;              // The output tile of F(m x m, 3 x 3); 0 for direct sums.

  bool in_half() const { return half_storage || half_arithmetic; }
  bool operator==(const Method&) const = default;
};

}  // namespace kcheck
