// Moves values between a variant's buffers and the tensors of the operator that is its reference.
#pragma once

#include <optional>

#include "core/variant.h"
#include "harness/oracles/layout.h"

namespace kcheck {

// What the case says of them. Empty for a generated kernel.
const OperandSpecs& OperandSpecsOf(const Variant& variant);
int BufferNamed(const Job& job, const std::string& name);

// It owns what it uses, so a copy may outlive the variant.
class OperatorBuffers {
 public:
  // The variant's operation and operands are set. Throws InputError where the buffers do not suit them.
  explicit OperatorBuffers(const Variant& variant);

  // The buffer of each of the operator's outputs.
  const std::vector<int>& results() const { return results_; }
  // Whether the buffer of that output holds nothing else.
  bool IsWhole(size_t result) const { return !outputs_[result] || outputs_[result]->fills_buffer(); }
  bool has_spare_inputs() const;

  // In the buffer's own element type.
  Tensor Input(size_t operand, const Round& round) const;
  // In the operator's order, as one row. `buffer` is what a device left there.
  Tensor Output(size_t result, const Blob& buffer) const;
  // A fill that the operator chose for an input, as its buffer needs it.
  Fill Placed(size_t operand, Fill fill) const;
  // Kernels count on zeros in the spare places of a last block. Data that was given stays.
  void ZeroSparePlaces(Round& round) const;
  // An `out` buffer with gaps is filled like an input. This puts the poison back where its elements lie.
  void PoisonOutputs(Round& round) const;

  // Ranges of `element` for the whole buffer. A spare place may hold anything; a gap must stay as it was.
  Accepted Placed(size_t result, const Accepted& ranges, ElementType element, const Round& round) const;
  // Likewise, with NaN for a spare place.
  std::vector<double> Placed(size_t result, std::vector<double> values, const Round& round) const;

  void AddTo(Digest& digest) const;

 private:
  std::vector<TensorType> stored_;  // By buffer.
  std::vector<TensorType> types_;   // By operand.
  std::vector<int> operands_;
  std::vector<int> results_;
  std::vector<size_t> with_gaps_;  // The results that are such buffers.
  // None where the buffer is the tensor.
  std::vector<std::optional<Layout>> inputs_;
  std::vector<std::optional<Layout>> outputs_;
};

}  // namespace kcheck
