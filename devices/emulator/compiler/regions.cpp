#include "devices/emulator/compiler/regions.h"

#include <llvm/IR/Dominators.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

#include <numeric>

#include "devices/emulator/compiler/callees.h"

namespace kcheck::emulator {
namespace {

// A larger private array would make a gang's stack too large.
constexpr uint64_t kLargestOnStack = 16 << 10;

// 16 for "float4*", and 0 for a type that is not built in.
uint64_t ElementBytes(llvm::StringRef type) {
  static constexpr std::pair<llvm::StringLiteral, uint64_t> kScalars[] = {
      {"char", 1}, {"short", 2}, {"half", 2}, {"int", 4}, {"float", 4}, {"long", 8}, {"double", 8}};
  type.consume_front("u");
  for (const auto& [name, bytes] : kScalars) {
    if (!type.consume_front(name)) continue;
    uint64_t lanes = 1;
    if (type.consume_front(" __attribute__((ext_vector_type(") || type != "*") type.consumeInteger(10, lanes);
    return type.ends_with("*") ? bytes * llvm::bit_ceil(lanes) : 0;
  }
  return 0;
}

bool AreEqual(const llvm::Value* a, const llvm::Value* b, int depth = 8) {
  a = a->stripPointerCasts();
  b = b->stripPointerCasts();
  if (a == b) return true;
  const auto* first = llvm::dyn_cast<llvm::Instruction>(a);
  const auto* second = llvm::dyn_cast<llvm::Instruction>(b);
  if (depth == 0 || first == nullptr || second == nullptr || !first->isSameOperationAs(second) ||
      llvm::isa<llvm::PHINode, llvm::AllocaInst>(first)) {
    return false;
  }
  return llvm::all_of(llvm::zip(first->operands(), second->operands()), [&](const auto& pair) {
    return AreEqual(std::get<0>(pair), std::get<1>(pair), depth - 1);
  });
}

bool IsLookedAt(const llvm::Instruction& swap) {
  return llvm::any_of(swap.users(), [](const llvm::User* part) { return !part->use_empty(); });
}

// The lanes that a store replaces, if it puts back the others of the vector that was just read.
std::optional<uint32_t> ReplacedLanes(const llvm::LoadInst& load, const llvm::Instruction& change) {
  const auto* store = llvm::dyn_cast_or_null<llvm::StoreInst>(change.getNextNode());
  if (store == nullptr || store->getValueOperand() != &change || change.getOperand(0) != &load ||
      store->getPointerOperand() != load.getPointerOperand() || change.getType() != load.getType() ||
      load.getParent() != change.getParent()) {
    return std::nullopt;
  }
  for (const llvm::Instruction* at = load.getNextNode(); at != &change; at = at->getNextNode()) {
    if (at->mayHaveSideEffects()) return std::nullopt;
  }
  if (llvm::isa<llvm::InsertElementInst>(change)) {
    const auto* lane = llvm::dyn_cast<llvm::ConstantInt>(change.getOperand(2));
    return lane != nullptr ? std::optional(1U << (lane->getZExtValue() & 31)) : std::nullopt;
  }
  const auto* shuffle = llvm::dyn_cast<llvm::ShuffleVectorInst>(&change);
  if (shuffle == nullptr) return std::nullopt;
  uint32_t lanes = 0;
  for (const auto [lane, source] : llvm::enumerate(shuffle->getShuffleMask())) {
    if (source >= std::ssize(shuffle->getShuffleMask())) {
      lanes |= 1U << lane;
    } else if (source != static_cast<int>(lane)) {
      return std::nullopt;
    }
  }
  return lanes;
}

}  // namespace

const llvm::Value* AtomicAddress(const llvm::Instruction& instruction) {
  if (llvm::isa<llvm::AtomicRMWInst, llvm::AtomicCmpXchgInst>(instruction)) return instruction.getOperand(0);
  return nullptr;
}

RegionMap::RegionMap(llvm::Function& kernel, const KernelSignature& signature,
                     const std::vector<std::string>& variables)
    : layout_(kernel.getDataLayout()) {
  AddRegions(kernel, signature, variables);
  FollowPointers(kernel);
  FindReadsBeforeAtomics(kernel);
  for (const llvm::Instruction& instruction : llvm::instructions(kernel)) {
    if (const auto* load = llvm::dyn_cast<llvm::LoadInst>(&instruction)) FindLanes(*load);
    NoteAccesses(instruction);
  }
  for (const unsigned region : escaped_.set_bits()) infos_[region].escapes = true;
  for (RegionInfo& region : infos_) {
    region.in_block =
        region.space == AddressSpace::kPrivate && region.size > (region.in_block ? 0 : kLargestOnStack);
    if (!region.in_block) continue;
    region.block_offset = block_bytes_;
    block_bytes_ += llvm::alignTo(2 * region.size, 16);  // The valid bits follow the data.
  }
}

RegionInfo& RegionMap::Add(const llvm::Value* root, RegionInfo::Kind kind, unsigned space, llvm::Type* type) {
  roots_[root] = infos_.size();
  RegionInfo& region = infos_.emplace_back();
  region.kind = kind;
  // libclc's tables are in the space that SPIR calls generic.
  region.space = space > static_cast<unsigned>(AddressSpace::kLocal) ? AddressSpace::kConstant
                                                                     : static_cast<AddressSpace>(space);
  region.name = SourceName(*root);
  if (type == nullptr) return region;
  region.size = layout_.getTypeAllocSize(type);
  region.alignment = std::max(root->getPointerAlignment(layout_), layout_.getABITypeAlign(type)).value();
  for (; type->isArrayTy(); type = type->getArrayElementType())
    region.extents.push_back(type->getArrayNumElements());
  region.element_bytes = layout_.getTypeAllocSize(type);
  return region;
}

void RegionMap::AddRegions(llvm::Function& kernel, const KernelSignature& signature,
                           const std::vector<std::string>& variables) {
  using Kind = RegionInfo::Kind;
  infos_.emplace_back();
  const llvm::MDNode* types = kernel.getMetadata("kernel_arg_base_type");
  for (const llvm::Argument& argument : kernel.args()) {
    const KernelParameter& parameter = signature.parameters[argument.getArgNo()];
    if (argument.hasByValAttr()) {
      Add(&argument, Kind::kArray, 0, argument.getParamByValType());
    } else if (parameter.kind != KernelParameter::Kind::kValue &&
               parameter.kind != KernelParameter::Kind::kSampler) {
      const bool image = parameter.kind == KernelParameter::Kind::kImage;
      RegionInfo& region = Add(&argument, image ? Kind::kImage : Kind::kArgument,
                               static_cast<unsigned>(parameter.space), nullptr);
      region.name = parameter.name;
      region.index = argument.getArgNo();
      region.is_restrict = llvm::StringRef(parameter.type_qualifiers).contains("restrict");
      region.written = image && parameter.access != "read_only";
      region.element_bytes =
          ElementBytes(llvm::cast<llvm::MDString>(types->getOperand(argument.getArgNo()))->getString());
      if (parameter.kind == KernelParameter::Kind::kLocal)
        region.alignment = argument.getParamAlign().valueOrOne().value();
    }
  }
  for (const llvm::GlobalVariable& global : kernel.getParent()->globals()) {
    const bool local = global.getAddressSpace() == static_cast<unsigned>(AddressSpace::kLocal);
    Add(&global, local ? Kind::kArray : Kind::kProgramVariable, global.getAddressSpace(),
        global.getValueType())
        .index = llvm::find(variables, global.getName()) - variables.begin();
  }
  for (const llvm::Instruction& instruction : llvm::instructions(kernel)) {
    if (const auto* variable = llvm::dyn_cast<llvm::AllocaInst>(&instruction)) {
      if (!variable->isStaticAlloca() || variable->isArrayAllocation()) throw Unsupported("__builtin_alloca");
      Add(variable, Kind::kArray, 0, variable->getAllocatedType());
    }
  }
}

llvm::SmallBitVector RegionMap::Targets(const llvm::Value* pointer) const {
  if (const auto known = targets_.find(pointer); known != targets_.end()) return known->second;
  llvm::SmallBitVector targets(infos_.size());
  if (roots_.contains(pointer) || llvm::isa<llvm::ConstantPointerNull>(pointer))
    targets.set(RegionOf(pointer));
  return targets;
}

std::optional<uint32_t> RegionMap::OnlyTarget(const llvm::Value* pointer) const {
  const llvm::SmallBitVector targets = Targets(pointer);
  if (targets.count() > 1) return std::nullopt;
  return std::max(targets.find_first(), 0);
}

llvm::SmallBitVector RegionMap::Derive(const llvm::Instruction& pointer) const {
  llvm::SmallBitVector targets(infos_.size());
  if (llvm::isa<llvm::LoadInst, llvm::IntToPtrInst>(pointer)) {
    const auto space = static_cast<AddressSpace>(pointer.getType()->getPointerAddressSpace());
    for (const unsigned region : escaped_.set_bits()) {
      if (space == AddressSpace::kGeneric || infos_[region].space == space) targets.set(region);
    }
    return targets.set(0);
  }
  const auto* call = llvm::dyn_cast<llvm::CallInst>(&pointer);
  for (const llvm::Value* operand : call != nullptr ? call->args() : pointer.operands()) {
    if (operand->getType()->isPointerTy()) targets |= Targets(operand);
  }
  if (call != nullptr && Classify(*call->getCalledFunction()) == Callee::kToSpace) targets.set(0);
  return targets;
}

void RegionMap::FollowPointers(llvm::Function& kernel) {
  escaped_.resize(infos_.size());
  for (size_t region = 0; region < infos_.size(); ++region) {
    escaped_[region] = infos_[region].kind == RegionInfo::Kind::kProgramVariable;
  }
  for (bool changed = true; changed;) {
    changed = false;
    const auto widen = [&](llvm::SmallBitVector& known, const llvm::SmallBitVector& more) {
      changed |= more.test(known);
      known |= more;
    };
    for (const llvm::Instruction& instruction : llvm::instructions(kernel)) {
      if (llvm::isa<llvm::StoreInst, llvm::PtrToIntInst>(instruction) &&
          instruction.getOperand(0)->getType()->isPointerTy()) {
        widen(escaped_, Targets(instruction.getOperand(0)));
      }
      if (instruction.getType()->isPointerTy() && !llvm::isa<llvm::AllocaInst>(instruction)) {
        const llvm::SmallBitVector derived = Derive(instruction);
        widen(targets_[&instruction], derived);
      }
    }
  }
}

void RegionMap::FindLanes(const llvm::LoadInst& load) {
  const auto* type = llvm::dyn_cast<llvm::FixedVectorType>(load.getType());
  if (load.hasMetadata(kOnlyPlaces)) return void(lanes_[&load] = 0);
  if (type == nullptr || load.getPointerAddressSpace() == 0 || load.use_empty()) return;
  if (load.hasOneUse()) {
    const auto& change = *llvm::cast<llvm::Instruction>(load.user_back());
    if (const std::optional<uint32_t> replaced = ReplacedLanes(load, change)) {
      lanes_[&load] = 0;
      lanes_[change.getNextNode()] = *replaced;
      return;
    }
  }
  const auto count = static_cast<int>(type->getNumElements());
  uint32_t lanes = 0;
  for (const llvm::User* user : load.users()) {
    if (llvm::isa<llvm::ExtractElementInst>(user) && llvm::isa<llvm::ConstantInt>(user->getOperand(1))) {
      lanes |= 1U << (llvm::cast<llvm::ConstantInt>(user->getOperand(1))->getZExtValue() & 31);
    } else if (const auto* shuffle = llvm::dyn_cast<llvm::ShuffleVectorInst>(user)) {
      for (const int source : shuffle->getShuffleMask()) {
        if (source >= 0 && shuffle->getOperand(source / count) == &load) lanes |= 1U << source % count;
      }
    } else {
      return;
    }
  }
  if (llvm::popcount(lanes) < count) lanes_[&load] = lanes;
}

std::optional<uint32_t> RegionMap::LanesOf(const llvm::Instruction& access) const {
  const auto found = lanes_.find(&access);
  return found == lanes_.end() ? std::nullopt : std::optional(found->second);
}

void RegionMap::FindReadsBeforeAtomics(llvm::Function& kernel) {
  std::vector<const llvm::Instruction*> atomics;
  for (const llvm::Instruction& instruction : llvm::instructions(kernel)) {
    // A stale value does no harm before these, but it does before a sum.
    using Update = llvm::AtomicRMWInst;
    const auto* update = llvm::dyn_cast<Update>(&instruction);
    // A compare-and-swap whose result goes unused cannot try again.
    if (AtomicAddress(instruction) != nullptr &&
        (update == nullptr
             ? IsLookedAt(instruction)
             : llvm::is_contained({Update::Min, Update::Max, Update::UMin, Update::UMax, Update::Or},
                                  update->getOperation()))) {
      atomics.push_back(&instruction);
    }
  }
  if (atomics.empty()) return;
  const llvm::DominatorTree dominators(kernel);
  for (const llvm::Instruction& instruction : llvm::instructions(kernel)) {
    const auto* load = llvm::dyn_cast<llvm::LoadInst>(&instruction);
    if (load != nullptr && llvm::any_of(atomics, [&](const llvm::Instruction* atomic) {
          return AreEqual(load->getPointerOperand(), AtomicAddress(*atomic)) &&
                 dominators.dominates(load, atomic);
        })) {
      before_atomics_.insert(load);
    }
  }
}

void RegionMap::NoteAccess(const llvm::Value* pointer, uint64_t unit, bool writes) {
  const llvm::SmallBitVector targets = Targets(pointer);
  for (const unsigned index : targets.set_bits()) {
    RegionInfo& region = infos_[index];
    region.granule = std::gcd<uint64_t>(region.granule, unit);
    region.written |= writes;
    region.in_block |= targets.count() > 1;
  }
}

void RegionMap::NoteAccesses(const llvm::Instruction& instruction) {
  const auto unit = [&](llvm::Type* type, llvm::Align alignment) {
    if (LanesOf(instruction)) type = type->getScalarType();
    return std::gcd<uint64_t>(layout_.getTypeStoreSize(type), alignment.value());
  };
  if (const llvm::Value* pointer = llvm::getLoadStorePointerOperand(&instruction)) {
    NoteAccess(pointer, unit(llvm::getLoadStoreType(&instruction), llvm::getLoadStoreAlignment(&instruction)),
               llvm::isa<llvm::StoreInst>(instruction));
  } else if (const llvm::Value* address = AtomicAddress(instruction)) {
    NoteAccess(address, layout_.getTypeStoreSize(instruction.getOperand(1)->getType()), true);
  } else if (const auto* fill = llvm::dyn_cast<llvm::MemIntrinsic>(&instruction)) {
    const uint64_t size = llvm::cast<llvm::ConstantInt>(fill->getLength())->getZExtValue();
    NoteAccess(fill->getRawDest(), std::gcd(size, fill->getDestAlign().valueOrOne().value()), true);
    if (const auto* copy = llvm::dyn_cast<llvm::MemTransferInst>(fill)) {
      NoteAccess(copy->getRawSource(), std::gcd(size, copy->getSourceAlign().valueOrOne().value()), false);
    }
  }
}

}  // namespace kcheck::emulator
