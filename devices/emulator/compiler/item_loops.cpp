#include "devices/emulator/compiler/item_loops.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/Transforms/Utils/Cloning.h>

#include "devices/emulator/checks/state.h"
#include "devices/emulator/compiler/jit.h"

namespace kcheck::emulator {
namespace {

// `body` takes a work-item, or else its frame. Without one the loop is empty.
void AddLoop(llvm::Module& module, llvm::StringRef name, llvm::Function* body, bool takes_frame,
             bool optimised) {
  llvm::IRBuilder<> b(module.getContext());
  auto* loop =
      llvm::Function::Create(llvm::FunctionType::get(b.getVoidTy(), {b.getPtrTy(), b.getPtrTy()}, false),
                             llvm::GlobalValue::ExternalLinkage, name, module);
  auto* entry = llvm::BasicBlock::Create(module.getContext(), "", loop);
  b.SetInsertPoint(entry);
  if (body == nullptr) return void(b.CreateRetVoid());
  loop->addFnAttrs(llvm::AttrBuilder(module.getContext(), body->getAttributes().getFnAttrs()));
  auto* round = llvm::BasicBlock::Create(module.getContext(), "", loop);
  auto* end = llvm::BasicBlock::Create(module.getContext(), "", loop);
  b.CreateBr(round);
  b.SetInsertPoint(round);
  llvm::PHINode* item = b.CreatePHI(b.getPtrTy(), 2);
  llvm::Value* argument = item;
  if (takes_frame) {
    argument = b.CreateLoad(b.getPtrTy(), b.CreatePtrAdd(item, b.getInt64(offsetof(WorkItem, frame))));
    // Nothing else reaches a frame, so loops need not read their values from it again and again.
    if (optimised) body->addParamAttr(0, llvm::Attribute::NoAlias);
  }
  llvm::CallInst* call = b.CreateCall(body, argument);
  call->setCallingConv(body->getCallingConv());
  llvm::Value* next = b.CreatePtrAdd(item, b.getInt64(sizeof(WorkItem)));
  item->addIncoming(loop->getArg(0), entry);
  item->addIncoming(next, round);
  b.CreateCondBr(b.CreateICmpEQ(next, loop->getArg(1)), end, round);
  b.SetInsertPoint(end);
  b.CreateRetVoid();
  llvm::InlineFunctionInfo inlined;
  llvm::InlineFunction(*call, inlined, /*MergeAttributes=*/false, nullptr, /*InsertLifetime=*/false);
}

}  // namespace

void AddItemLoops(llvm::Module& module, bool optimised) {
  AddLoop(module, kStartName, module.getFunction(kItemName), false, optimised);
  AddLoop(module, kResumeName, module.getFunction((kItemName + ".resume").str()), true, optimised);
  for (llvm::GlobalObject& part : llvm::make_early_inc_range(module.global_objects())) {
    if (!part.getName().starts_with(kItemName)) continue;
    // Frames hold the addresses of these, but nothing calls through them.
    part.replaceAllUsesWith(llvm::Constant::getNullValue(part.getType()));
    part.eraseFromParent();
  }
}

}  // namespace kcheck::emulator
