// OpenCL C's library. A program's declarations get their bodies by name, from the first family that knows the
// name, and otherwise from libclc.
#include <llvm/IR/Module.h>

#include "devices/emulator/builtins/body.h"
#include "devices/emulator/builtins/host_images.h"
#include "devices/emulator/builtins/host_maths.h"
#include "devices/emulator/builtins/libclc.h"

namespace kcheck::emulator {
namespace builtins {
namespace {

// LowerHalf is last, because it hands any function of half on to the one of float.
constexpr std::array kFamilies = {LowerTransfer, LowerAtomic,  LowerImage,    LowerCollective,
                                  LowerMaths,    LowerInteger, LowerDoubtful, LowerHalf};

void Define(llvm::Function& function) {
  const std::optional<Signature> signature = Demangle(function.getName());
  if (!signature || signature->parameters.size() != function.arg_size()) return;
  Body body(function, *signature);
  for (const auto family : kFamilies) {
    Value* value = family(body);
    if (value == nullptr) continue;
    body.CreateRet(body.result()->isVoidTy() ? nullptr : value);
    function.setLinkage(llvm::GlobalValue::InternalLinkage);
    return;
  }
  function.deleteBody();
}

// clang calls with SPIR's convention, and libclc and the bodies written here with C's.
void MatchCallingConventions(llvm::Module& module) {
  for (llvm::Function& function : module) {
    for (llvm::User* user : function.users()) {
      auto* call = llvm::dyn_cast<llvm::CallBase>(user);
      if (call != nullptr && call->getCalledOperand() == &function)
        call->setCallingConv(function.getCallingConv());
    }
  }
}

}  // namespace
}  // namespace builtins

void DefineBuiltins(llvm::Module& module) {
  // A body may declare further built-ins. They join the end of the list, and have their turn.
  for (llvm::Function& function : module) {
    if (function.isDeclaration()) builtins::Define(function);
  }
  builtins::LinkLibclc(module);
  builtins::MatchCallingConventions(module);
}

std::span<const HostFunction> HostFunctions() {
  static const std::vector<HostFunction> kFunctions = [] {
    std::vector<HostFunction> functions = {
        {"__kcheck_query_image", reinterpret_cast<void*>(builtins::QueryImage)},
    };
    llvm::append_range(functions, builtins::HostMaths());
    return functions;
  }();
  return kFunctions;
}

}  // namespace kcheck::emulator
