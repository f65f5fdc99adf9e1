// Small tensors, and what the reference accepts for them.
#pragma once

#include "reference/reference.h"

namespace kcheck::testing {

inline Tensor Floats(const Shape& shape, const std::vector<double>& values) {
  return FromDoubles({ElementType::kFloat, shape}, values);
}
inline Tensor Row(const std::vector<double>& values) { return Floats({1, std::ssize(values)}, values); }

class Ranges {
 public:
  Ranges(Operation operation, const std::vector<Tensor>& inputs,
         const reference::Arithmetic& arithmetic = {}) {
    for (const Tensor& input : inputs) operation.inputs.push_back(input.type);
    types_ = reference::OutputTypes(operation);
    std::vector<ElementType> elements(types_.size());
    for (size_t i = 0; i < types_.size(); ++i) elements[i] = types_[i].element;
    accepted_ = reference::Expect(operation, inputs, elements, arithmetic, {});
  }

  bool Accept(const std::vector<double>& values, size_t output = 0) const {
    const TensorType& type = types_[output];
    if (std::ssize(values) != type.count()) throw std::logic_error("not as many values as the output has");
    return KcCompare(ToPortable(type.element), type.count(), FromDoubles(type, values).data->data(),
                     accepted_[output].low->data(), accepted_[output].high->data(), nullptr)
               .wrong == 0;
  }
  // Of the first element.
  double Width() const {
    return Tensor{types_[0], accepted_[0].high}.at(0) - Tensor{types_[0], accepted_[0].low}.at(0);
  }

 private:
  std::vector<TensorType> types_;
  std::vector<Accepted> accepted_;
};

}  // namespace kcheck::testing
