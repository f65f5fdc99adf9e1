#include "devices/emulator/builtins/body.h"

#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/IR/Module.h>

namespace kcheck::emulator::builtins {

unsigned LaneCount(const Type* type) {
  const auto* vector = llvm::dyn_cast<llvm::FixedVectorType>(type);
  return vector ? vector->getNumElements() : 1;
}

Body::Body(llvm::Function& function, Signature signature)
    : IRBuilder(llvm::BasicBlock::Create(function.getContext(), "", &function)),
      function_(function),
      signature_(std::move(signature)) {}

Values Body::args() const { return Values(llvm::make_pointer_range(function_.args())); }

Type* Body::TypeOf(const ParameterType& parameter) {
  Type* scalar = parameter.kind != Kind::kFloat ? getIntNTy(parameter.bits)
                 : parameter.bits == 16         ? getHalfTy()
                 : parameter.bits == 32         ? getFloatTy()
                                                : getDoubleTy();
  return parameter.lanes == 1 ? scalar : llvm::FixedVectorType::get(scalar, parameter.lanes);
}

Type* Body::SizeType() { return getIntPtrTy(module().getDataLayout()); }

Value* Body::CallBuiltin(const Signature& signature, Type* result, llvm::ArrayRef<Value*> args) {
  return Call(Mangle(signature), result, args);
}

llvm::CallInst* Body::Call(const llvm::Twine& symbol, Type* result, llvm::ArrayRef<Value*> args) {
  const auto types = llvm::map_to_vector(args, [](Value* value) { return value->getType(); });
  llvm::CallInst* call = CreateCall(
      module().getOrInsertFunction(symbol.str(), llvm::FunctionType::get(result, types, false)), args);
  call->setDoesNotThrow();
  return call;
}

Value* Body::CallPure(const llvm::Twine& symbol, Type* result, llvm::ArrayRef<Value*> args) {
  llvm::CallInst* call = Call(symbol, result, args);
  call->setDoesNotAccessMemory();
  call->addFnAttr(llvm::Attribute::WillReturn);
  return call;
}

Value* Body::WorkItem(const char* name, unsigned dimension) {
  return CallBuiltin({name, {kUint}}, SizeType(), getInt32(dimension));
}

Value* Body::PerLane(Type* type, llvm::function_ref<Value*(unsigned)> make) {
  if (!type->isVectorTy()) return make(0);
  Value* vector = llvm::Constant::getNullValue(type);
  for (unsigned lane = 0; lane < LaneCount(type); ++lane)
    vector = CreateInsertElement(vector, make(lane), lane);
  return vector;
}

Value* Body::Lane(Value* value, unsigned lane) {
  return value->getType()->isVectorTy() ? CreateExtractElement(value, lane) : value;
}

Value* Body::Choose(Value* condition, llvm::function_ref<Value*()> if_true,
                    llvm::function_ref<Value*()> if_false) {
  llvm::BasicBlock *yes = NewBlock(), *no = NewBlock(), *after = NewBlock();
  CreateCondBr(condition, yes, no);
  const auto write = [&](llvm::BasicBlock*& block, llvm::function_ref<Value*()> arm) {
    SetInsertPoint(block);
    Value* value = arm();
    block = CreateBr(after)->getParent();
    return value;
  };
  Value* first = write(yes, if_true);
  Value* second = write(no, if_false);
  SetInsertPoint(after);
  if (first->getType()->isVoidTy()) return first;
  llvm::PHINode* value = CreatePHI(first->getType(), 2);
  value->addIncoming(first, yes);
  value->addIncoming(second, no);
  return value;
}

void Body::Loop(Value* first, Value* end, Value* stride, llvm::function_ref<void(Value*)> step) {
  llvm::BasicBlock* before = GetInsertBlock();
  llvm::BasicBlock *head = NewBlock(), *inside = NewBlock(), *after = NewBlock();
  CreateBr(head);
  SetInsertPoint(head);
  llvm::PHINode* index = CreatePHI(first->getType(), 2);
  index->addIncoming(first, before);
  CreateCondBr(CreateICmpULT(index, end), inside, after);
  SetInsertPoint(inside);
  step(index);
  index->addIncoming(CreateAdd(index, stride), GetInsertBlock());
  CreateBr(head);
  SetInsertPoint(after);
}

}  // namespace kcheck::emulator::builtins
