// A value's shadow has a 1 for each of its bits that is uninitialized, as in MemorySanitizer. Bitwise
// operations, casts and lanes are exact; arithmetic passes on the bits of its operands without their carries.
#pragma once

#include "devices/emulator/compiler/instrumenter.h"

namespace kcheck::emulator {

struct Shadow {
  llvm::Value* bits = nullptr;    // Null where none can be uninitialized.
  llvm::Value* origin = nullptr;  // Where those came from. Only where findings are reported.
};

class Shadows {
 public:
  using Value = llvm::Value;

  explicit Shadows(Instrumenter& b) : b_(b) {}

  Shadow Of(const Value* value) const { return shadows_.lookup(value); }
  void Set(const Value* value, Shadow shadow) { shadows_[value] = shadow; }
  llvm::Type* TypeFor(llvm::Type* type);
  // These give zeros in place of null.
  Value* BitsOf(const Value* value);
  Value* OriginOf(Shadow shadow) { return shadow.origin != nullptr ? shadow.origin : b_.getInt64(0); }

  // All bits of each lane of `type` whose lane in `bits` has any; of all lanes where the lengths differ.
  Value* Spread(Value* bits, llvm::Type* type);
  // For a value of that type that is uninitialized wherever one of `inputs` is.
  Shadow Depending(llvm::Type* type, llvm::ArrayRef<Shadow> inputs);
  // For an instruction that only computes.
  Shadow Propagate(llvm::Instruction& instruction);

 private:
  Value* Union(Value* a, Value* b);
  Value* FirstOrigin(llvm::ArrayRef<Shadow> inputs);
  Value* OfBinary(llvm::BinaryOperator& operation);
  Shadow OfSelect(llvm::SelectInst& select);
  Shadow OfLanes(llvm::Instruction& instruction);

  Instrumenter& b_;
  llvm::DenseMap<const Value*, Shadow> shadows_;
};

}  // namespace kcheck::emulator
