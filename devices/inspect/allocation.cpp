#include "devices/inspect/allocation.h"

#include <llvm-c/Target.h>
#include <llvm-c/TargetMachine.h>

#include <sstream>

#include "devices/inspect/module.h"
#include "devices/inspect/stand_ins.h"

namespace kcheck::inspect {
namespace {

std::string AssemblyOf(LLVMModuleRef module) {
  LLVMInitializeAMDGPUTargetInfo();
  LLVMInitializeAMDGPUTarget();
  LLVMInitializeAMDGPUTargetMC();
  LLVMInitializeAMDGPUAsmPrinter();
  LLVMTargetRef target = nullptr;
  char* message = nullptr;
  if (LLVMGetTargetFromTriple(LLVMGetTarget(module), &target, &message) != 0)
    throw std::runtime_error(message);
  LLVMTargetMachineRef machine = LLVMCreateTargetMachine(
      target, LLVMGetTarget(module), "gfx900", "", LLVMCodeGenLevelLess, LLVMRelocPIC, LLVMCodeModelDefault);
  LLVMSetTargetMachineAsmVerbosity(machine, 1);
  // Too much local memory for that GPU is no concern here.
  LLVMContextSetDiagnosticHandler(
      Context(), [](LLVMDiagnosticInfoRef /*info*/, void* /*user*/) {}, nullptr);
  LLVMMemoryBufferRef buffer = nullptr;
  if (LLVMTargetMachineEmitToMemoryBuffer(machine, module, LLVMAssemblyFile, &message, &buffer) != 0)
    throw std::runtime_error(message);
  std::string assembly(LLVMGetBufferStart(buffer), LLVMGetBufferSize(buffer));
  LLVMDisposeMemoryBuffer(buffer);
  LLVMDisposeTargetMachine(machine);
  return assembly;
}

}  // namespace

nlohmann::json AllocatedRegisters(LLVMModuleRef module) {
  ExpandVectorAccesses(module);
  // AMD's GPUs have registers to spare, which LLVM spends on hoisting and early loads. A small GPU's compiler
  // does not. These passes came nearest to Mesa's counts.
  Optimize(module,
           "always-inline,function(sroa,early-cse,simplifycfg,instcombine<no-verify-fixpoint>,"
           "loop(loop-rotate,indvars,loop-unroll-full),sroa,early-cse,instcombine<no-verify-fixpoint>,"
           "simplifycfg,adce)",
           {"-disable-machine-licm", "-disable-lsr", "-amdgpu-scalar-ir-passes=false",
            "-enable-misched=false", "-pragma-unroll-threshold=3000"});
  ReplaceBuiltIns(module);
  for (LLVMValueRef function : Chain(LLVMGetFirstFunction(module), LLVMGetNextFunction)) {
    if (LLVMIsDeclaration(function) == 0 && LLVMGetFunctionCallConv(function) != LLVMAMDGPUKERNELCallConv &&
        LLVMGetFirstUse(function) == nullptr)
      LLVMDeleteFunction(function);
  }
  nlohmann::json kernels = nlohmann::json::object();
  std::istringstream lines(AssemblyOf(module));
  std::string kernel;
  for (std::string line; std::getline(lines, line);) {
    const std::string last = line.substr(line.rfind(' ') + 1);
    if (line.starts_with("\t.amdhsa_kernel ")) kernel = last;
    for (const auto& [label, key] : {std::pair{"; NumVgprs: ", "own"}, {"; TotalNumSgprs: ", "shared"}}) {
      if (line.starts_with(label) && !kernel.empty() &&
          last.find_first_not_of("0123456789") == std::string::npos)
        kernels[kernel][key] = std::stoi(last);
    }
  }
  return kernels;
}

}  // namespace kcheck::inspect
