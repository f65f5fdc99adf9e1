// clang lists a copy's fields, but gives an array, a vector or a union as one run of bytes. The structure's
// type tells what is in those, but may spell padding as bytes of its own. So both are read.
#include "devices/emulator/compiler/lowering/fields.h"

#include <llvm/IR/Operator.h>

#include "devices/emulator/compiler/primitives.h"

namespace kcheck::emulator {
namespace {

bool IsUnion(const llvm::Type* type) {
  const auto* structure = llvm::dyn_cast<llvm::StructType>(type);
  return structure != nullptr && structure->hasName() && structure->getName().starts_with("union.");
}

// The structure of that size at which the pointer points; null where the code does not say.
llvm::Type* StructureAt(const llvm::Value* pointer, uint64_t size, const llvm::DataLayout& layout) {
  while (llvm::isa<llvm::AddrSpaceCastOperator>(pointer))
    pointer = llvm::cast<llvm::User>(pointer)->getOperand(0);
  llvm::Type* type = nullptr;
  if (const auto* step = llvm::dyn_cast<llvm::GEPOperator>(pointer)) type = step->getResultElementType();
  if (const auto* variable = llvm::dyn_cast<llvm::AllocaInst>(pointer)) type = variable->getAllocatedType();
  if (const auto* global = llvm::dyn_cast<llvm::GlobalVariable>(pointer)) type = global->getValueType();
  // Inlining drops the step to a first member or element.
  for (; type != nullptr && type->isAggregateType() && type->getNumContainedTypes() != 0;
       type = type->getContainedType(0)) {
    const auto* structure = llvm::dyn_cast<llvm::StructType>(type);
    if (structure != nullptr && structure->isLiteral()) break;  // That of an initial value.
    if (structure != nullptr && layout.getTypeAllocSize(type) == size) return type;
    if (IsUnion(type)) break;
  }
  return nullptr;
}

class FieldFinder {
 public:
  FieldFinder(const llvm::DataLayout& layout, std::vector<CopiedField> listed)
      : layout_(layout), listed_(std::move(listed)) {}

  std::vector<CopiedField> In(llvm::Type* structure, bool is_listed) && {
    Add(structure, 0, is_listed);
    return std::move(found_);
  }

 private:
  // `is_listed` says that the list has each of its members, and so leaves out its padding.
  void Add(llvm::Type* type, uint64_t offset, bool is_listed) {
    const uint64_t size = layout_.getTypeStoreSize(type);
    if (IsUnion(type)) return Keep(offset, size, CopiedField::Needs::kSomeBit);
    if (auto* structure = llvm::dyn_cast<llvm::StructType>(type)) {
      for (const auto [index, member] : llvm::enumerate(structure->elements())) {
        const uint64_t at = offset + layout_.getStructLayout(structure)->getElementOffset(index);
        const bool may_be_padding = !is_listed && MayBePadding(*structure, index);
        may_be_padding ? Keep(at, layout_.getTypeStoreSize(member), CopiedField::Needs::kAllOrNone)
                       : Add(member, at, is_listed);
      }
    } else if (type->isArrayTy()) {
      llvm::Type* element = type->getArrayElementType();
      for (uint64_t i = 0; i < type->getArrayNumElements(); ++i)
        Add(element, offset + i * layout_.getTypeAllocSize(element), /*is_listed=*/false);
    } else {
      Keep(offset, size, CopiedField::Needs::kEveryBit);
    }
  }

  // clang pads with bytes only where an attribute moves a member or the end, and so up to an even offset.
  bool MayBePadding(llvm::StructType& structure, unsigned index) const {
    llvm::Type* member = structure.getElementType(index);
    const uint64_t size = layout_.getTypeStoreSize(member);
    const uint64_t end = layout_.getStructLayout(&structure)->getElementOffset(index) + size;
    return index != 0 && (member->isArrayTy() ? member->getArrayElementType() : member)->isIntegerTy(8) &&
           size < (uint64_t{1} << llvm::countr_zero(end));
  }

  void Keep(uint64_t offset, uint64_t size, CopiedField::Needs needs) {
    const auto after = std::ranges::upper_bound(listed_, offset, {}, &CopiedField::offset);
    if (size == 0 || after == listed_.begin() || offset >= std::prev(after)->end()) return;
    const auto kept = static_cast<uint32_t>(std::min<uint64_t>(size, std::prev(after)->end() - offset));
    if (needs == CopiedField::Needs::kEveryBit && !found_.empty() && found_.back().needs == needs &&
        found_.back().end() == offset) {
      found_.back().size += kept;
    } else {
      found_.push_back({static_cast<uint32_t>(offset), kept, needs});
    }
  }

  const llvm::DataLayout& layout_;
  std::vector<CopiedField> listed_;
  std::vector<CopiedField> found_;
};

// Nothing is known of what is in them.
std::vector<CopiedField> ListedFields(const llvm::MemTransferInst& copy) {
  const llvm::MDNode* list = copy.getMetadata(llvm::LLVMContext::MD_tbaa_struct);
  if (list == nullptr) return {{0, static_cast<uint32_t>(ConstantOf(copy.getLength()))}};
  const auto number = [&](unsigned at) -> uint32_t {
    return llvm::mdconst::extract<llvm::ConstantInt>(list->getOperand(at))->getZExtValue();
  };
  std::vector<CopiedField> fields;
  for (unsigned at = 0; at + 2 < list->getNumOperands(); at += 3) {
    if (number(at + 1) > 0) fields.push_back({number(at), number(at + 1)});
  }
  return fields;
}

}  // namespace

std::vector<CopiedField> FieldsOf(const llvm::MemTransferInst& copy) {
  const llvm::DataLayout& layout = copy.getDataLayout();
  for (const llvm::Value* end : {copy.getRawDest(), copy.getRawSource()}) {
    if (llvm::Type* structure = StructureAt(end, ConstantOf(copy.getLength()), layout))
      return FieldFinder(layout, ListedFields(copy))
          .In(structure, copy.hasMetadata(llvm::LLVMContext::MD_tbaa_struct));
  }
  return ListedFields(copy);
}

}  // namespace kcheck::emulator
