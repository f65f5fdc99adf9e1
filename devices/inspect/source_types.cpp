#include "devices/inspect/source_types.h"

#include <llvm/BinaryFormat/Dwarf.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/Function.h>

namespace kcheck::inspect {
namespace {

constexpr uint64_t kLargestDescribedStruct = 65536;

const llvm::DIType* BaseOf(const llvm::DIType* type) {
  if (const auto* derived = llvm::dyn_cast<llvm::DIDerivedType>(type)) return derived->getBaseType();
  const auto* composite = llvm::dyn_cast<llvm::DICompositeType>(type);
  return composite != nullptr ? composite->getBaseType() : nullptr;
}

// Without typedefs and qualifiers; for a member or an enumeration, its type.
const llvm::DIType* Bare(const llvm::DIType* type) {
  while (type != nullptr && type->getTag() != llvm::dwarf::DW_TAG_pointer_type &&
         (llvm::isa<llvm::DIDerivedType>(type) || type->getTag() == llvm::dwarf::DW_TAG_enumeration_type)) {
    type = BaseOf(type);
  }
  return type;
}

void AddFields(const llvm::DIType* type, uint64_t offset, SourceLayout& layout) {
  type = Bare(type);
  if (const auto* basic = llvm::dyn_cast_or_null<llvm::DIBasicType>(type)) {
    layout.fields.emplace_back(
        offset, NumberName(basic->getEncoding() == llvm::dwarf::DW_ATE_float, basic->getSizeInBits()));
  }
  const auto* composite = llvm::dyn_cast_or_null<llvm::DICompositeType>(type);
  if (composite == nullptr) return;
  const llvm::DIType* largest = nullptr;
  int64_t count = 1;
  for (const llvm::DINode* part : composite->getElements()) {
    if (const auto* range = llvm::dyn_cast<llvm::DISubrange>(part)) {
      const auto* extent = llvm::dyn_cast_if_present<llvm::ConstantInt*>(range->getCount());
      count *= extent != nullptr ? extent->getSExtValue() : 0;
    } else if (const auto* member = llvm::dyn_cast<llvm::DIDerivedType>(part)) {
      if (type->getTag() != llvm::dwarf::DW_TAG_union_type) {
        AddFields(member, offset + member->getOffsetInBits() / 8, layout);
      } else if (largest == nullptr || member->getSizeInBits() > largest->getSizeInBits()) {
        largest = member;
      }
    }
  }
  if (largest != nullptr) AddFields(largest, offset, layout);
  const llvm::DIType* element = Bare(composite->getBaseType());
  for (int64_t i = 0; element != nullptr && i < count; ++i) {
    AddFields(element, offset + i * element->getSizeInBits() / 8, layout);
  }
}

}  // namespace

std::string NumberName(bool is_float, uint64_t bits) {
  switch (bits) {
    case 8:
      return "uchar";
    case 16:
      return is_float ? "half" : "ushort";
    case 32:
      return is_float ? "float" : "uint";
    case 64:
      return is_float ? "double" : "ulong";
    default:
      return {};
  }
}

std::string ElementTypeName(LLVMMetadataRef variable) {
  for (const llvm::DIType* type = llvm::unwrap<llvm::DIVariable>(variable)->getType(); type != nullptr;
       type = BaseOf(type)) {
    if (!type->getName().empty()) return type->getName().str();
  }
  return "struct";
}

SourceLayout LayoutOfParameter(LLVMValueRef kernel, unsigned index) {
  const llvm::DISubprogram* source = llvm::unwrap<llvm::Function>(kernel)->getSubprogram();
  if (source == nullptr || index + 1 >= source->getType()->getTypeArray().size()) return {};
  const llvm::DIType* type = Bare(source->getType()->getTypeArray()[index + 1]);
  if (type != nullptr && type->getTag() == llvm::dwarf::DW_TAG_pointer_type) type = Bare(BaseOf(type));
  if (type == nullptr || type->getSizeInBits() / 8 > kLargestDescribedStruct) return {};
  SourceLayout layout{.size = type->getSizeInBits() / 8};
  AddFields(type, 0, layout);
  layout.is_float = (llvm::isa<llvm::DIBasicType>(type) || type->isVector()) &&
                    (layout.fields[0].second == "float" || layout.fields[0].second == "double");
  return layout;
}

}  // namespace kcheck::inspect
