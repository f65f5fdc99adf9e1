#include "devices/emulator/compiler/signatures.h"

#include <fmt/format.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/InstIterator.h>

#include "core/features.h"
#include "devices/emulator/builtins_contract.h"
#include "devices/emulator/compiler/callees.h"
#include "devices/front_end/dialect.h"
#include "devices/front_end/parameters.h"

namespace kcheck::emulator {
namespace {

constexpr llvm::StringLiteral kRequiredWidth = "kcheck-sub-group-size";
constexpr llvm::StringLiteral kNonUniformGroups = "kcheck-non-uniform-groups";

uint64_t NumberIn(const llvm::MDNode& node, unsigned index) {
  return llvm::mdconst::extract<llvm::ConstantInt>(node.getOperand(index))->getZExtValue();
}

// Qualcomm's "half" and "full" are an Adreno's two widths.
std::string MarkQualcommWidths(llvm::Module& module, const std::vector<int64_t>& widths) {
  llvm::GlobalVariable* annotations = module.getNamedGlobal("llvm.global.annotations");
  if (annotations == nullptr) return {};
  for (llvm::Value* operand : annotations->getInitializer()->operands()) {
    auto* entry = llvm::cast<llvm::User>(operand);
    auto* function = llvm::dyn_cast<llvm::Function>(entry->getOperand(0)->stripPointerCasts());
    llvm::StringRef text;
    if (function == nullptr || !llvm::getConstantStringInfo(entry->getOperand(1), text) ||
        !text.consume_front(kQualcommWidth) || widths.empty()) {
      continue;
    }
    if (text != "half" && text != "full") return R"(qcom_reqd_sub_group_size takes "half" or "full")";
    const int64_t full = std::ranges::max(widths);
    const bool halves = text == "half" && llvm::is_contained(widths, full / 2);
    function->addFnAttr(kRequiredWidth, std::to_string(halves ? full / 2 : full));
  }
  annotations->eraseFromParent();
  return {};
}

void RefusePipesAndQueues(const llvm::Function& kernel, std::span<const KernelParameter> parameters) {
  for (const auto [argument, parameter] : llvm::zip(kernel.args(), parameters)) {
    if (!argument.getType()->isTargetExtTy()) continue;
    if (parameter.kind == KernelParameter::Kind::kBuffer) throw Unsupported("pipes");
    if (parameter.kind == KernelParameter::Kind::kValue) throw Unsupported("device-side enqueue");
  }
}

std::string HintedType(const llvm::MDNode& hint) {
  llvm::Type* type = llvm::cast<llvm::ValueAsMetadata>(hint.getOperand(0))->getType();
  const unsigned rank = llvm::Log2_32(type->getScalarSizeInBits() / 8);
  std::string name = type->isFPOrFPVectorTy() ? std::array{"", "half", "float", "double"}[rank]
                                              : fmt::format("{}{}", NumberIn(hint, 1) != 0 ? "" : "u",
                                                            std::array{"char", "short", "int", "long"}[rank]);
  const auto* vector = llvm::dyn_cast<llvm::FixedVectorType>(type);
  return vector != nullptr ? name + std::to_string(vector->getNumElements()) : name;
}

std::string AttributesOf(const llvm::Function& kernel) {
  std::vector<std::string> attributes;
  for (const char* name : {"reqd_work_group_size", "work_group_size_hint", "intel_reqd_sub_group_size"}) {
    const std::vector<uint64_t> numbers = NumbersOfAttribute(kernel, name);
    if (!numbers.empty()) attributes.push_back(fmt::format("{}({})", name, fmt::join(numbers, ",")));
  }
  if (const llvm::MDNode* hint = kernel.getMetadata("vec_type_hint")) {
    attributes.push_back(fmt::format("vec_type_hint({})", HintedType(*hint)));
  }
  return fmt::format("{}", fmt::join(attributes, " "));
}

void AddNeeds(const llvm::Function& function, KernelSignature& signature) {
  for (const llvm::Instruction& instruction : llvm::instructions(function)) {
    const auto* variable = llvm::dyn_cast<llvm::AllocaInst>(&instruction);
    if (variable != nullptr && variable->getAllocatedType()->isAggregateType()) {
      signature.private_bytes += function.getDataLayout().getTypeAllocSize(variable->getAllocatedType());
    }
    const auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction);
    if (call == nullptr || call->getCalledFunction() == nullptr ||
        !call->getCalledFunction()->isDeclaration())
      continue;
    const Callee callee = Classify(*call->getCalledFunction());
    signature.uses_sub_groups |= callee == Callee::kSubGroupQuery || callee == Callee::kSubGroupBarrier ||
                                 (callee == Callee::kCollective &&
                                  !llvm::cast<llvm::ConstantInt>(call->getArgOperand(0))
                                       ->equalsInt(static_cast<uint32_t>(CollectiveScope::kWorkGroup)));
  }
}

}  // namespace

std::string MarkKernels(llvm::Module& module, const Profile& board, const BuildOptions& options) {
  for (llvm::Function& function : module) {
    if (function.getCallingConv() != llvm::CallingConv::SPIR_KERNEL) continue;
    if (options.non_uniform_groups) function.addFnAttr(kNonUniformGroups);
    if (options.always_optimise) function.addFnAttr(kAlwaysOptimised);
    if (options.gang_width) function.addFnAttr(kGangWidth, std::to_string(*options.gang_width));
    if (options.print_passes) function.addFnAttr(kPrintsPasses);
    if (options.flush_denormals) function.addFnAttr(kFlushesDenormals);
    const llvm::MDNode* required = function.getMetadata("intel_reqd_sub_group_size");
    // Other compilers ignore the attribute.
    if (required == nullptr || HasExtension(board, "cl_intel_required_subgroup_size") != true) continue;
    const auto width = static_cast<int64_t>(NumberIn(*required, 0));
    if (!llvm::is_contained(board.sub_group_sizes, width)) {
      return fmt::format("kernel {} requires sub-groups of {}, but the device has {}",
                         function.getName().str(), width, fmt::join(board.sub_group_sizes, ", "));
    }
    function.addFnAttr(kRequiredWidth, std::to_string(width));
  }
  return MarkQualcommWidths(module, board.sub_group_sizes);
}

KernelSignature SignatureOf(const llvm::Function& kernel) {
  KernelSignature signature{.name = kernel.getName().str(),
                            .parameters = ParametersOf(kernel),
                            .attributes = AttributesOf(kernel),
                            .required_sub_group_size = kernel.getFnAttributeAsParsedInteger(kRequiredWidth),
                            .allows_non_uniform_groups = kernel.hasFnAttribute(kNonUniformGroups)};
  RefusePipesAndQueues(kernel, signature.parameters);
  std::ranges::copy(NumbersOfAttribute(kernel, "reqd_work_group_size"), signature.required_local.begin());
  for (const llvm::GlobalValue* reached : ReachedFrom(&kernel)) {
    if (const auto* function = llvm::dyn_cast<llvm::Function>(reached)) {
      if (Classify(*function) == Callee::kInlined) AddNeeds(*function, signature);
      continue;
    }
    const size_t bytes = kernel.getDataLayout().getTypeAllocSize(reached->getValueType());
    const auto space = static_cast<AddressSpace>(reached->getAddressSpace());
    if (space == AddressSpace::kLocal) signature.local_bytes += bytes;
    // The private ones are string literals and the initial values of private arrays.
    if (space == AddressSpace::kConstant && !reached->hasPrivateLinkage()) signature.constant_bytes += bytes;
  }
  return signature;
}

}  // namespace kcheck::emulator
