#include "devices/emulator/compiler/variables.h"

#include <llvm/IR/Constants.h>
#include <llvm/IR/Operator.h>

#include <cstring>

#include "devices/emulator/checks/checks.h"
#include "devices/emulator/compiler/callees.h"

namespace kcheck::emulator {
namespace {

using Addresses = llvm::DenseMap<const llvm::Value*, uint64_t>;

uint64_t AddressIn(const llvm::Constant& pointer, const llvm::DataLayout& layout,
                   const Addresses& addresses) {
  if (const auto* number = llvm::dyn_cast<llvm::ConstantInt>(&pointer)) return number->getZExtValue();
  const auto* expression = llvm::dyn_cast<llvm::ConstantExpr>(&pointer);
  if (expression == nullptr) return addresses.lookup(&pointer);
  const auto* step = llvm::dyn_cast<llvm::GEPOperator>(expression);
  llvm::APInt offset(layout.getPointerSizeInBits(), 0);
  if (step != nullptr ? !step->accumulateConstantOffset(layout, offset) : !expression->isCast()) {
    throw Unsupported("arithmetic on addresses in an initial value");
  }
  return AddressIn(*expression->getOperand(0), layout, addresses) + offset.getSExtValue();
}

// `to` starts as zeros. Host and board are both little-endian.
void WriteInitialValue(const llvm::Constant& value, std::byte* to, const llvm::DataLayout& layout,
                       const Addresses& addresses) {
  llvm::Type* type = value.getType();
  if (value.isNullValue() || llvm::isa<llvm::UndefValue>(value)) return;
  if (const auto* data = llvm::dyn_cast<llvm::ConstantDataSequential>(&value)) {
    std::memcpy(to, data->getRawDataValues().data(), data->getRawDataValues().size());
  } else if (auto* structure = llvm::dyn_cast<llvm::StructType>(type)) {
    for (unsigned i = 0; i < structure->getNumElements(); ++i) {
      WriteInitialValue(*value.getAggregateElement(i),
                        to + layout.getStructLayout(structure)->getElementOffset(i), layout, addresses);
    }
  } else if (type->isArrayTy() || type->isVectorTy()) {
    for (unsigned i = 0; const llvm::Constant* element = value.getAggregateElement(i); ++i) {
      WriteInitialValue(*element, to + i * layout.getTypeAllocSize(element->getType()), layout, addresses);
      if (type->isVectorTy() && i + 1 == llvm::cast<llvm::FixedVectorType>(type)->getNumElements()) break;
    }
  } else {
    const auto* real = llvm::dyn_cast<llvm::ConstantFP>(&value);
    const uint64_t bits = real != nullptr ? real->getValue().bitcastToAPInt().getZExtValue()
                                          : AddressIn(value, layout, addresses);
    std::memcpy(to, &bits, std::min<size_t>(layout.getTypeStoreSize(type), sizeof bits));
  }
}

}  // namespace

Variables AllocateVariables(llvm::Module& module) {
  const llvm::DataLayout& layout = module.getDataLayout();
  // With 64 bits, an address that was cut to 32 leads nowhere.
  Variables variables{.first_free_address =
                          layout.getPointerSize() == 8 ? kFirstLongAddress : 16 * kLeastRegionGap};
  Addresses addresses;
  std::vector<const llvm::GlobalVariable*> globals;
  for (llvm::GlobalVariable& global : module.globals()) {
    const auto space = static_cast<AddressSpace>(global.getAddressSpace());
    if (space == AddressSpace::kLocal || !global.hasInitializer() || global.getSection() == "llvm.metadata")
      continue;
    if (!global.hasName()) global.setName("constant");
    const uint64_t size = layout.getTypeAllocSize(global.getValueType());
    if (space == AddressSpace::kGlobal) variables.global_bytes += size;
    addresses[&global] = TakeAddresses(variables.first_free_address, size);
    globals.push_back(&global);
    variables.names.push_back(global.getName().str());
    variables.storage.push_back({std::make_unique<Memory>(size), addresses[&global]});
    variables.storage.back().memory->MarkInitialized(0, size);
  }
  for (size_t i = 0; i < globals.size(); ++i) {
    WriteInitialValue(*globals[i]->getInitializer(), variables.storage[i].memory->data(), layout, addresses);
  }
  return variables;
}

}  // namespace kcheck::emulator
