#include "devices/emulator/compiler/primitives.h"

#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/IR/Module.h>

#include "devices/emulator/compiler/jit.h"

namespace kcheck::emulator {
namespace {

constexpr llvm::StringLiteral kPrimitivePrefix = "primitive.", kGangPrefix = "gang.";
// In the order of Primitive.
constexpr llvm::StringLiteral kPrimitiveNames[] = {
    "",    "region",   "offset", "event", "locate",       "shadow",         "declare",   "lane_subscript",
    "use", "undefine", "is_set", "lane",  "may_overflow", "require_within", "give_up_if"};

llvm::CallInst* CallByName(llvm::IRBuilderBase& builder, const std::string& name, bool overloaded,
                           llvm::Type* result, llvm::ArrayRef<llvm::Value*> arguments) {
  auto* type = llvm::FunctionType::get(
      result, llvm::map_to_vector(arguments, [](llvm::Value* argument) { return argument->getType(); }),
      false);
  std::string symbol = name;
  if (overloaded) llvm::raw_string_ostream(symbol) << '.' << *type;
  llvm::CallInst* call =
      builder.CreateCall(builder.GetInsertBlock()->getModule()->getOrInsertFunction(symbol, type), arguments);
  call->getCalledFunction()->setDoesNotThrow();
  return call;
}

// What follows the prefix in the name of the function that is called.
llvm::StringRef CalledAfter(llvm::StringRef prefix, const llvm::Value* value) {
  const auto* call = llvm::dyn_cast<llvm::CallInst>(value);
  llvm::StringRef name = call != nullptr ? call->getCalledOperand()->getName() : "";
  return name.consume_front(prefix) ? name : "";
}

}  // namespace

Primitive PrimitiveOf(const llvm::Value* value) {
  return static_cast<Primitive>(
      llvm::find(kPrimitiveNames, CalledAfter(kPrimitivePrefix, value).split('.').first) - kPrimitiveNames);
}

llvm::CallInst* CallPrimitive(llvm::IRBuilderBase& builder, Primitive primitive, llvm::Type* result,
                              llvm::ArrayRef<llvm::Value*> arguments) {
  llvm::CallInst* call =
      CallByName(builder, (kPrimitivePrefix + kPrimitiveNames[static_cast<int>(primitive)]).str(),
                 /*overloaded=*/true, result, arguments);
  llvm::Function& function = *call->getCalledFunction();
  if (result->isVoidTy()) {
    function.setOnlyAccessesInaccessibleMemory();  // It may not return, so no access moves before it.
  } else {
    function.setDoesNotAccessMemory();
    function.setWillReturn();
    function.setSpeculatable();
  }
  return call;
}

void GiveUpIf(llvm::IRBuilderBase& builder, llvm::Value* condition) {
  if (condition != builder.getFalse())
    CallPrimitive(builder, Primitive::kGiveUpIf, builder.getVoidTy(), condition);
}

llvm::Value* Overflows(llvm::IRBuilderBase& builder, unsigned opcode, llvm::Value* a, llvm::Value* b) {
  const llvm::Intrinsic::ID check = opcode == llvm::Instruction::Add   ? llvm::Intrinsic::sadd_with_overflow
                                    : opcode == llvm::Instruction::Sub ? llvm::Intrinsic::ssub_with_overflow
                                                                       : llvm::Intrinsic::smul_with_overflow;
  return builder.CreateExtractValue(builder.CreateBinaryIntrinsic(check, a, b), 1);
}

llvm::CallInst* CallEngine(llvm::IRBuilderBase& builder, llvm::StringRef name, llvm::Type* result,
                           llvm::ArrayRef<llvm::Value*> arguments) {
  return CallByName(builder, (kEnginePrefix + name).str(), /*overloaded=*/false, result, arguments);
}

llvm::CallInst* CallForGang(llvm::IRBuilderBase& builder, const GangFunction& function, llvm::Type* result,
                            llvm::ArrayRef<llvm::Value*> arguments) {
  const std::string name =
      (kGangPrefix + function.name + "." + function.passing + (function.uniform ? ".uniform" : ".varying"))
          .str();
  llvm::CallInst* call = CallByName(builder, name, /*overloaded=*/true, result, arguments);
  // Work-items must meet at the very same call.
  if (function.waits) call->getCalledFunction()->setCannotDuplicate();
  if (function.waits) call->getCalledFunction()->setConvergent();
  return call;
}

std::optional<GangFunction> GangFunctionOf(const llvm::Value* value) {
  const auto [name, rest] = CalledAfter(kGangPrefix, value).split('.');
  if (name.empty()) return std::nullopt;
  const auto [passing, result] = rest.split('.');
  return GangFunction{name, passing, llvm::cast<llvm::CallInst>(value)->isConvergent(),
                      result.starts_with("uniform")};
}

std::vector<llvm::CallInst*> AllCalls(llvm::Function& function, Primitive primitive) {
  std::vector<llvm::CallInst*> calls = All<llvm::CallInst>(function);
  std::erase_if(calls, [&](llvm::CallInst* call) { return PrimitiveOf(call) != primitive; });
  return calls;
}

void Replace(llvm::Instruction& instruction, llvm::Value* value) {
  if (value != nullptr && !instruction.use_empty()) instruction.replaceAllUsesWith(value);
  instruction.eraseFromParent();
}

void EraseAll(llvm::ArrayRef<llvm::Instruction*> instructions) {
  for (llvm::Instruction* instruction : instructions) instruction->dropAllReferences();
  for (llvm::Instruction* instruction : instructions) instruction->eraseFromParent();
}

}  // namespace kcheck::emulator
