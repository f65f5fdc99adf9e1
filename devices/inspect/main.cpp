// kcheck-inspect: reads SPIR bitcode with debug information, not yet optimised, and prints each kernel's
// needs as JSON. It is a program of its own so that kcheck never loads LLVM.
#include <llvm-c/BitReader.h>
#include <llvm-c/DebugInfo.h>
#include <llvm/IR/Function.h>

#include <cstdio>
#include <map>
#include <nlohmann/json.hpp>
#include <set>

#include "devices/front_end/parameter_json.h"
#include "devices/front_end/parameters.h"
#include "devices/inspect/allocation.h"
#include "devices/inspect/const_aliases.h"
#include "devices/inspect/infinities.h"
#include "devices/inspect/module.h"
#include "devices/inspect/punned_vectors.h"
#include "devices/inspect/signatures.h"
#include "devices/inspect/source_types.h"
#include "devices/inspect/work.h"

namespace kcheck::inspect {
namespace {

using nlohmann::json;

struct Declaration {
  std::string text;
  unsigned line = 0;
};

// By the variable's symbol. Optimising drops or splits what this is read from, so it comes first.
std::map<std::string, Declaration> DeclarationsIn(LLVMModuleRef module) {
  std::map<std::string, Declaration> declarations;
  for (LLVMValueRef global : Chain(LLVMGetFirstGlobal(module), LLVMGetNextGlobal)) {
    LLVMMetadataRef attached = Attachment(global, "dbg");
    if (attached == nullptr || LLVMGetPointerAddressSpace(LLVMTypeOf(global)) != kLocalSpace) continue;
    LLVMMetadataRef variable = LLVMDIGlobalVariableExpressionGetVariable(attached);
    unsigned length = 0;
    const char* name = LLVMGetMDString(PartsOf(variable)[1], &length);
    std::string text(name, length);
    for (LLVMTypeRef type = LLVMGlobalGetValueType(global); LLVMGetTypeKind(type) == LLVMArrayTypeKind;
         type = LLVMGetElementType(type)) {
      text += "[" + std::to_string(LLVMGetArrayLength(type)) + "]";
    }
    text += " of " + ElementTypeName(variable);
    const char* path = LLVMDIFileGetFilename(LLVMDIVariableGetFile(variable), &length);
    std::string file(path, length);
    file.erase(0, file.rfind('/') + 1);
    if (file != "kernel.cl") text += " in " + file;
    declarations[NameOf(global)] = {text, LLVMDIVariableGetLine(variable)};
  }
  return declarations;
}

// The line of the first 64-bit integer, which embedded devices may lack; null where there is none.
json FirstLong(LLVMModuleRef module) {
  const auto is_long = [](LLVMValueRef value) {
    LLVMTypeRef type = LLVMTypeOf(value);
    if (LLVMGetTypeKind(type) == LLVMVectorTypeKind) type = LLVMGetElementType(type);
    return type == LLVMInt64TypeInContext(Context());
  };
  // __builtin_expect takes and gives a long.
  const auto is_hint = [](LLVMValueRef value) {
    return LLVMIsACallInst(value) != nullptr && NameOf(LLVMGetCalledValue(value)).starts_with("llvm.expect");
  };
  for (LLVMValueRef function : Chain(LLVMGetFirstFunction(module), LLVMGetNextFunction)) {
    for (LLVMValueRef at : InstructionsOf(function)) {
      const bool stored = LLVMIsAStoreInst(at) != nullptr && is_long(LLVMGetOperand(at, 0));
      // Clang widens the condition of a `?:` for its profiler, and leaves that unused.
      const bool used = is_long(at) && LLVMGetFirstUse(at) != nullptr && !is_hint(at) &&
                        !is_hint(LLVMGetUser(LLVMGetFirstUse(at)));
      if ((stored || used) && LLVMGetDebugLocLine(at) > 0) return LLVMGetDebugLocLine(at);
    }
  }
  return nullptr;
}

// Lines in the form of a compiler's, on what some vendor's compiler trips over.
std::string RemarksOn(LLVMModuleRef module) {
  const auto uncast = [](LLVMValueRef value) {
    while (LLVMIsACastInst(value) != nullptr) value = LLVMGetOperand(value, 0);
    return value;
  };
  std::string remarks;
  for (LLVMValueRef function : Chain(LLVMGetFirstFunction(module), LLVMGetNextFunction)) {
    for (LLVMValueRef at : InstructionsOf(function)) {
      const bool wide_product =
          LLVMGetInstructionOpcode(at) == LLVMMul && LLVMTypeOf(at) == LLVMInt64TypeInContext(Context());
      if (!wide_product && BuiltInName(at) != "min" && BuiltInName(at) != "max") continue;
      for (const unsigned side : {0U, 1U}) {
        if (BuiltInName(uncast(LLVMGetOperand(at, side))) == "get_local_size" &&
            LLVMIsAArgument(uncast(LLVMGetOperand(at, 1 - side))) != nullptr)
          remarks += "kernel.cl:" + std::to_string(LLVMGetDebugLocLine(at)) +
                     ": remark: get_local_size meets an argument\n";
      }
    }
  }
  return remarks;
}

// The functions, variables and constant expressions that a kernel can reach.
std::set<LLVMValueRef> Reached(LLVMValueRef kernel) {
  std::set<LLVMValueRef> reached = {kernel};
  std::vector<LLVMValueRef> pending = {kernel};
  while (!pending.empty()) {
    LLVMValueRef value = pending.back();
    pending.pop_back();
    for (LLVMValueRef user : LLVMIsAFunction(value) != nullptr ? InstructionsOf(value) : std::vector{value}) {
      for (LLVMValueRef operand : OperandsOf(user)) {
        if (LLVMIsAConstant(operand) != nullptr && reached.insert(operand).second) pending.push_back(operand);
      }
    }
  }
  return reached;
}

// Wrong code harms only the kernels that are launched. Where none is named, any may be.
std::string RemarksOnLaunched(LLVMModuleRef module, const json& launches) {
  std::set<std::string> launched;
  for (const json& launch : launches) launched.insert(launch.at("kernel").get<std::string>());
  launched.erase("");
  const std::vector<LLVMValueRef> functions = Chain(LLVMGetFirstFunction(module), LLVMGetNextFunction);
  std::string remarks;
  for (LLVMValueRef kernel : functions) {
    if (LLVMGetFunctionCallConv(kernel) != LLVMSPIRKERNELCallConv ||
        (!launched.empty() && !launched.contains(NameOf(kernel))))
      continue;
    const std::set<LLVMValueRef> reached = Reached(kernel);
    for (LLVMValueRef function : functions) {
      if (!reached.contains(function)) continue;
      for (const PunnedAccess& access : PunnedAccessesOf(function)) {
        remarks += "kernel.cl:" + std::to_string(access.line) + ": remark: a punned vector " +
                   (access.of_other_size ? "of another size " : "") + "in " + NameOf(kernel) + "\n";
      }
      for (const unsigned line : ExponentialsOfInfinity(function))
        remarks += "kernel.cl:" + std::to_string(line) + ": remark: an exponential of infinity in " +
                   NameOf(kernel) + "\n";
    }
  }
  return remarks;
}

// Null where there is none. A launch need not name the only kernel.
LLVMValueRef KernelOf(LLVMModuleRef module, const json& launch) {
  const std::string name = launch.at("kernel");
  std::vector<LLVMValueRef> kernels = Chain(LLVMGetFirstFunction(module), LLVMGetNextFunction);
  std::erase_if(kernels, [&](LLVMValueRef function) {
    return LLVMIsDeclaration(function) != 0 || LLVMGetFunctionCallConv(function) != LLVMSPIRKERNELCallConv ||
           (!name.empty() && NameOf(function) != name);
  });
  return kernels.size() == 1 ? kernels[0] : nullptr;
}

std::string RemarksOnArguments(LLVMModuleRef module, const json& launches) {
  std::string remarks;
  for (const json& launch : launches) {
    LLVMValueRef kernel = KernelOf(module, launch);
    if (kernel == nullptr) continue;
    for (const unsigned line : OverwrittenConstReads(kernel, launch))
      remarks += "kernel.cl:" + std::to_string(line) + ": remark: an overwritten const read in " +
                 NameOf(kernel) + "\n";
  }
  return remarks;
}

void AddVariables(LLVMValueRef kernel, LLVMTargetDataRef layout,
                  const std::map<std::string, Declaration>& declarations, json& needs) {
  const std::set<LLVMValueRef> reached = Reached(kernel);
  uint64_t local = 0;
  uint64_t constant = 0;
  for (LLVMValueRef global : Chain(LLVMGetFirstGlobal(LLVMGetGlobalParent(kernel)), LLVMGetNextGlobal)) {
    if (!reached.contains(global)) continue;
    const unsigned space = LLVMGetPointerAddressSpace(LLVMTypeOf(global));
    const uint64_t bytes = LLVMABISizeOfType(layout, LLVMGlobalGetValueType(global));
    if (space == kConstantSpace) constant += bytes;
    if (space != kLocalSpace) continue;
    local += bytes;  // With no padding: a compiler is free to order the arrays so that they need none.
    const std::string symbol = NameOf(global);
    auto found = declarations.find(symbol);
    if (found == declarations.end()) found = declarations.find(symbol.substr(0, symbol.rfind('.')));
    const Declaration declaration = found != declarations.end() ? found->second : Declaration{symbol};
    needs["arrays"].push_back({{"text", declaration.text}, {"bytes", bytes}, {"line", declaration.line}});
  }
  needs["local"] = local;
  needs["constant"] = constant;
}

json NeedsOfKernel(LLVMValueRef kernel, LLVMTargetDataRef layout,
                   const std::map<std::string, Declaration>& declarations) {
  const llvm::Function& function = *llvm::unwrap<llvm::Function>(kernel);
  json needs = {{"name", NameOf(kernel)},
                {"arrays", json::array()},
                {"parameters", ParametersOf(function)},
                {"required", NumbersOfAttribute(function, "reqd_work_group_size")}};
  AddVariables(kernel, layout, declarations, needs);
  return needs;
}

int Print(const json& report) {
  return std::puts(report.dump(-1, ' ', false, json::error_handler_t::replace).c_str()) < 0 ? 1 : 0;
}

int Inspect(std::string_view task, const char* launches) {
  LLVMMemoryBufferRef input = nullptr;
  char* message = nullptr;
  LLVMModuleRef module = nullptr;
  if (LLVMCreateMemoryBufferWithSTDIN(&input, &message) != 0 ||
      LLVMParseBitcodeInContext2(Context(), input, &module) != 0)
    return 1;
  LLVMDisposeMemoryBuffer(input);
  if (task == "signatures") return Print(SignaturesOf(module));
  if (task == "registers") return Print(AllocatedRegisters(module));
  const std::map<std::string, Declaration> declarations = DeclarationsIn(module);
  json report = {{"first_long", FirstLong(module)}, {"kernels", json::array()}, {"work", json::array()}};
  RunPasses(module, "function(sroa)");
  report["remarks"] = RemarksOn(module) + RemarksOnLaunched(module, json::parse(launches)) +
                      RemarksOnArguments(module, json::parse(launches));
  Optimize(module, "default<O2>");
  for (LLVMValueRef function : Chain(LLVMGetFirstFunction(module), LLVMGetNextFunction)) {
    if (LLVMIsDeclaration(function) != 0 || LLVMGetFunctionCallConv(function) != LLVMSPIRKERNELCallConv)
      continue;
    report["kernels"].push_back(NeedsOfKernel(function, LLVMGetModuleDataLayout(module), declarations));
  }
  for (const json& launch : json::parse(launches)) {
    LLVMValueRef kernel = KernelOf(module, launch);
    report["work"].push_back(kernel != nullptr ? WorkOf(kernel, launch) : json{{"longest", 0}, {"each", 0}});
  }
  return Print(report);
}

}  // namespace
}  // namespace kcheck::inspect

int main(int count, char** words) {
  try {
    return kcheck::inspect::Inspect(count > 1 ? words[1] : "needs", count > 2 ? words[2] : "[]");
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
  }
}
