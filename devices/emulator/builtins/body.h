// The body of one built-in while it is being written, and the families of built-ins that write one.
#pragma once

#include <llvm/ADT/STLFunctionalExtras.h>
#include <llvm/IR/IRBuilder.h>

#include "devices/emulator/builtins/collective.h"
#include "devices/emulator/builtins/signature.h"
#include "devices/emulator/builtins_contract.h"

namespace kcheck::emulator::builtins {

using llvm::Type;
using llvm::Value;
using Values = llvm::SmallVector<Value*, 4>;

inline const ParameterType kUint{.kind = Kind::kUnsigned, .bits = 32};

class Body : public llvm::IRBuilder<> {
 public:
  Body(llvm::Function& function, Signature signature);

  llvm::StringRef name() const { return signature_.name; }
  const Signature& signature() const { return signature_; }
  const ParameterType& parameter(size_t index) const { return signature_.parameters.at(index); }
  size_t size() const { return signature_.parameters.size(); }
  Value* arg(size_t index) const { return function_.getArg(index); }
  Values args() const;
  Type* result() const { return function_.getReturnType(); }
  llvm::Module& module() const { return *function_.getParent(); }

  // The type of a parameter, or of what it points to.
  Type* TypeOf(const ParameterType& parameter);
  Type* SizeType();

  // Calls another built-in, which gets its own body in turn.
  Value* CallBuiltin(const Signature& signature, Type* result, llvm::ArrayRef<Value*> args);
  llvm::CallInst* Call(const llvm::Twine& symbol, Type* result, llvm::ArrayRef<Value*> args);

  // A call whose result depends on its arguments alone.
  Value* CallPure(const llvm::Twine& symbol, Type* result, llvm::ArrayRef<Value*> args);
  // Calls a work-item function that gives a uint, such as get_sub_group_local_id.
  Value* WorkItem(const char* name) { return CallBuiltin({name}, getInt32Ty(), {}); }
  // The same for one that takes a dimension and gives a size_t.
  Value* WorkItem(const char* name, unsigned dimension);

  // Builds a scalar or a vector, one lane at a time.
  Value* PerLane(Type* type, llvm::function_ref<Value*(unsigned lane)> make);
  // A scalar stands for every lane.
  Value* Lane(Value* value, unsigned lane);
  // A branch: runs only one of the two, and gives its value.
  Value* Choose(Value* condition, llvm::function_ref<Value*()> if_true,
                llvm::function_ref<Value*()> if_false);
  // Runs `step` for first, first + stride, ... below `end`.
  void Loop(Value* first, Value* end, Value* stride, llvm::function_ref<void(Value* index)> step);

 private:
  llvm::BasicBlock* NewBlock() { return llvm::BasicBlock::Create(getContext(), "", &function_); }

  llvm::Function& function_;
  Signature signature_;
};

unsigned LaneCount(const Type* type);

// Each of these writes the body if the built-in is of its family, and gives its result (any value for a void
// function). Otherwise it writes nothing and gives null.
Value* LowerMaths(Body& body);
Value* LowerInteger(Body& body);
Value* LowerDoubtful(Body& body);
Value* LowerTransfer(Body& body);
Value* LowerAtomic(Body& body);
Value* LowerImage(Body& body);
Value* LowerCollective(Body& body);
Value* LowerHalf(Body& body);

// `value`, which OpenCL leaves to the compiler in those lanes.
Value* Doubted(Body& body, Value* value, Value* lanes, llvm::StringRef reason);
void Forbid(Body& body, Value* condition, llvm::StringRef reason);
// All that come must give the same pointers and numbers.
void RequireAgreement(Body& body, CollectiveScope scope, llvm::ArrayRef<Value*> arguments);
// A work-item's place in its work-group, given its local ids.
Value* LinearLocalId(Body& body, llvm::ArrayRef<Value*> ids);
// Waits for the work-items of `scope`, and gives this one's result. `value` is a scalar of up to 64 bits.
Value* JoinCollective(Body& body, CollectiveScope scope, Collective collective, Value* value, Value* operand);

// `value` (float or double, scalar or vector) rounded to half as the suffix of a built-in's name says.
Value* RoundToHalf(Body& body, Value* value, llvm::StringRef name);

}  // namespace kcheck::emulator::builtins
