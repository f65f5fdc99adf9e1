#include "devices/front_end/parameters.h"

#include <llvm/IR/Constants.h>
#include <llvm/IR/DataLayout.h>
#include <llvm/IR/Function.h>

namespace kcheck {
namespace {

KernelParameter::Kind KindOf(const llvm::Type& type, AddressSpace space) {
  using Kind = KernelParameter::Kind;
  const llvm::StringRef opaque = type.isTargetExtTy() ? type.getTargetExtName() : "";
  if (opaque.contains("Image")) return Kind::kImage;
  if (opaque.contains("Sampler")) return Kind::kSampler;
  if (space == AddressSpace::kPrivate) return Kind::kValue;
  return space == AddressSpace::kLocal ? Kind::kLocal : Kind::kBuffer;
}

}  // namespace

std::vector<KernelParameter> ParametersOf(const llvm::Function& kernel) {
  const std::vector<uint64_t> spaces = NumbersOfAttribute(kernel, "kernel_arg_addr_space");
  std::vector<KernelParameter> parameters;
  for (const llvm::Argument& argument : kernel.args()) {
    const auto text = [&](llvm::StringRef kind) {
      const llvm::MDOperand& entry = kernel.getMetadata(kind)->getOperand(argument.getArgNo());
      return llvm::cast<llvm::MDString>(entry)->getString().str();
    };
    llvm::Type* type = argument.hasByValAttr() ? argument.getParamByValType() : argument.getType();
    const auto space = static_cast<AddressSpace>(spaces.at(argument.getArgNo()));
    parameters.push_back({.kind = KindOf(*type, space),
                          .space = space,
                          .size = kernel.getDataLayout().getTypeAllocSize(type),
                          .name = text("kernel_arg_name"),
                          .type_name = text("kernel_arg_type"),
                          .base_type_name = text("kernel_arg_base_type"),
                          .type_qualifiers = text("kernel_arg_type_qual"),
                          .access = text("kernel_arg_access_qual")});
  }
  return parameters;
}

std::vector<uint64_t> NumbersOfAttribute(const llvm::Function& kernel, std::string_view attribute) {
  std::vector<uint64_t> numbers;
  const llvm::MDNode* node = kernel.getMetadata(attribute);
  for (unsigned i = 0; node != nullptr && i < node->getNumOperands(); ++i)
    numbers.push_back(llvm::mdconst::extract<llvm::ConstantInt>(node->getOperand(i))->getZExtValue());
  return numbers;
}

}  // namespace kcheck
