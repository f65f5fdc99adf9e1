#include "devices/inspect/signatures.h"

#include <llvm/IR/Function.h>

#include <algorithm>
#include <array>
#include <regex>
#include <set>

#include "devices/front_end/parameter_json.h"
#include "devices/front_end/parameters.h"
#include "devices/inspect/module.h"
#include "devices/inspect/source_types.h"

namespace kcheck::inspect {
namespace {

using nlohmann::json;

bool Mentions(const std::string& name, std::string_view part) { return name.find(part) != std::string::npos; }

// Empty for an aggregate. The IR does not say which integers are signed.
std::string LaneName(LLVMTypeRef type) {
  if (LLVMGetTypeKind(type) == LLVMVectorTypeKind) type = LLVMGetElementType(type);
  switch (LLVMGetTypeKind(type)) {
    case LLVMIntegerTypeKind:
      return NumberName(false, LLVMGetIntTypeWidth(type));
    case LLVMHalfTypeKind:
      return "half";
    case LLVMFloatTypeKind:
      return "float";
    case LLVMDoubleTypeKind:
      return "double";
    default:
      return {};
  }
}

// The lanes that an instruction accesses memory in. For a built-in, its mangled name tells.
std::string LaneOfAccess(LLVMValueRef user) {
  if (LLVMIsALoadInst(user) != nullptr) return LaneName(LLVMTypeOf(user));
  if (LLVMIsAStoreInst(user) != nullptr) return LaneName(LLVMTypeOf(LLVMGetOperand(user, 0)));
  const std::string callee = CalleeOf(user);
  if (callee.starts_with("llvm.mem")) return "uchar";
  static const std::regex kPointer(R"(PU3AS\d[VK]*(?:U7_Atomic)?(?:Dv\d+_)?(?:D(h)|([fdachstijlm])))");
  std::smatch found;
  if (!std::regex_search(callee, found, kPointer)) return {};
  if (found[1].matched) return "half";
  const auto among = [&](std::string_view codes) {
    return codes.find(*found[2].first) != std::string_view::npos;
  };
  return NumberName(among("fd"), among("ach") ? 8 : among("st") ? 16 : among("fij") ? 32 : 64);
}

struct Access {
  bool reads = true;
  bool writes = true;
};

// What an instruction does through a pointer. Whatever is not understood may do both.
Access AccessBy(LLVMValueRef user, LLVMValueRef pointer) {
  constexpr Access kRead{true, false}, kWrite{false, true}, kNeither{false, false};
  if (LLVMIsALoadInst(user) != nullptr) return kRead;
  if (LLVMIsAStoreInst(user) != nullptr) return LLVMGetOperand(user, 0) == pointer ? Access{} : kWrite;
  if (LLVMIsAICmpInst(user) != nullptr) return kNeither;
  const std::string callee = CalleeOf(user);
  if (callee.empty() || LLVMIsAFunction(LLVMGetCalledValue(user)) == nullptr ||
      LLVMIsDeclaration(LLVMGetCalledValue(user)) == 0) {
    return {};
  }
  if (Mentions(callee, "vload") || Mentions(callee, "read_image") || Mentions(callee, "block_read"))
    return kRead;
  if (Mentions(callee, "vstore") || Mentions(callee, "write_image") || Mentions(callee, "llvm.memset"))
    return kWrite;
  if (Mentions(callee, "get_image") || Mentions(callee, "prefetch")) return kNeither;
  if (Mentions(callee, "llvm.memcpy") || Mentions(callee, "async_work_group")) {
    return LLVMGetOperand(user, 0) == pointer ? kWrite : kRead;
  }
  return {};
}

// Adds "reads" and "writes", and the lanes that each is done in: OpenCV casts all its pointers from uchar.
void AddAccesses(LLVMValueRef parameter, json& described, std::set<LLVMValueRef>& users) {
  std::set<std::string> read, written;
  std::vector<LLVMValueRef> pending = {parameter};
  std::set<LLVMValueRef> pointers;
  while (!pending.empty()) {
    LLVMValueRef pointer = pending.back();
    pending.pop_back();
    for (LLVMUseRef use : Chain(LLVMGetFirstUse(pointer), LLVMGetNextUse)) {
      LLVMValueRef user = LLVMGetUser(use);
      const LLVMOpcode code = LLVMGetInstructionOpcode(user);
      if (code == LLVMGetElementPtr || code == LLVMBitCast || code == LLVMAddrSpaceCast || code == LLVMPHI ||
          code == LLVMSelect) {
        if (pointers.insert(user).second) pending.push_back(user);
        continue;
      }
      users.insert(user);
      const Access access = AccessBy(user, pointer);
      const std::string lane = LaneOfAccess(user);
      if (access.reads) read.insert(lane);
      if (access.writes) written.insert(lane);
    }
  }
  described["reads"] = read;
  described["writes"] = written;
}

// An atomic that leaves the same value in any order, such as a sum.
bool Accumulates(LLVMValueRef instruction) {
  const std::string callee = CalleeOf(instruction);
  const auto mentioned = [&](const char* word) { return Mentions(callee, word); };
  return Mentions(callee, "atom") &&
         std::ranges::any_of(
             std::array{"_add", "_sub", "_inc", "_dec", "_min", "_max", "_and", "_or", "_xor"}, mentioned);
}

// An atomic's old value tells a work-item its place in the race, and an exchange keeps the last to come.
// The loops that add floats by exchanging them come out the same in any order, but for rounding.
bool DependsOnOrder(LLVMValueRef kernel, const std::set<LLVMValueRef>& on_floats) {
  for (LLVMValueRef instruction : InstructionsOf(kernel)) {
    const std::string callee = CalleeOf(instruction);
    if (!Mentions(callee, "atom_") && !Mentions(callee, "atomic_")) continue;
    if (Mentions(callee, "xchg") || Mentions(callee, "exchange")) {
      if (!on_floats.contains(instruction)) return true;
    } else if (!Mentions(callee, "atomic_load") && LLVMGetFirstUse(instruction) != nullptr) {
      return true;
    }
  }
  return false;
}

json SignatureOf(LLVMValueRef kernel) {
  json parameters = json::array();
  std::set<LLVMValueRef> on_floats;
  const std::vector<KernelParameter> declared = ParametersOf(*llvm::unwrap<llvm::Function>(kernel));
  for (unsigned i = 0; i < declared.size(); ++i) {
    LLVMValueRef parameter = LLVMGetParam(kernel, i);
    const SourceLayout layout = LayoutOfParameter(kernel, i);
    json described = {{"declared", declared[i]}, {"size", layout.size}, {"fields", layout.fields}};
    // Images are of a target's own type.
    const LLVMTypeKind kind = LLVMGetTypeKind(LLVMTypeOf(parameter));
    std::set<LLVMValueRef> users;
    if (kind == LLVMPointerTypeKind || kind == LLVMTargetExtTypeKind)
      AddAccesses(parameter, described, users);
    described["accumulates"] = !users.empty() && std::ranges::all_of(users, Accumulates);
    if (layout.is_float) on_floats.merge(users);
    parameters.push_back(described);
  }
  return {{"parameters", parameters}, {"depends_on_order", DependsOnOrder(kernel, on_floats)}};
}

}  // namespace

json SignaturesOf(LLVMModuleRef module) {
  MarkForInlining(module);
  RunPasses(module, "function(sroa),always-inline,function(sroa,dce)");
  json kernels = json::object();
  for (LLVMValueRef function : Chain(LLVMGetFirstFunction(module), LLVMGetNextFunction)) {
    if (LLVMIsDeclaration(function) != 0 || LLVMGetFunctionCallConv(function) != LLVMSPIRKERNELCallConv)
      continue;
    kernels[NameOf(function)] = SignatureOf(function);
  }
  return kernels;
}

}  // namespace kcheck::inspect
