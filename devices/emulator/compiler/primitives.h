// The calls by which one pass leaves work to a later one. None is left in machine code.
#pragma once

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>

namespace kcheck::emulator {

enum class Primitive {
  kNone,
  // Until LowerPointers.
  kRegion,  // i32 (pointer): what it points into, or an image.
  kOffset,  // i64 (pointer): where in that. For a sampler or an event, its number.
  kEvent,   // event (i64)
  // Until LowerMemory.
  kLocate,   // ptr (i32 site, i32 region, i64 offset, i1 allowed): the address of each of the kernel's
             // accesses.
  kShadow,   // ptr (ptr located, i1 writes): that of its valid bits.
  kDeclare,  // (i32 region): a private array's life begins.
  // Until LowerArithmetic.
  kLaneSubscript,  // (i64 index, i64 lanes)
  kUse,            // (i32 site or 0, i32 Use, i32 region, value): the value decides something.
  kUndefine,       // value (value, lanes, i32 site): it has no value in those lanes.
  kIsInitialized,  // lanes (value)
  // Until gangs are formed, or just after.
  kLane,           // i64 (): the work-item's place in its gang.
  kMayOverflow,    // lanes (i32 opcode, a, b), signed. It may be true in vain.
  kRequireWithin,  // (i64 offset, i64 limit, i64 bits): give up unless it is below the limit, and has none of
                   // the bits.
  kGiveUpIf,       // (i1)
};

Primitive PrimitiveOf(const llvm::Value* value);
llvm::CallInst* CallPrimitive(llvm::IRBuilderBase& builder, Primitive primitive, llvm::Type* result,
                              llvm::ArrayRef<llvm::Value*> arguments);
void GiveUpIf(llvm::IRBuilderBase& builder, llvm::Value* condition);
// The lanes in which a signed sum, difference or product overflows.
llvm::Value* Overflows(llvm::IRBuilderBase& builder, unsigned opcode, llvm::Value* a, llvm::Value* b);

// A function of the engine, by the name under which jit.cpp defines it.
llvm::CallInst* CallEngine(llvm::IRBuilderBase& builder, llvm::StringRef name, llvm::Type* result,
                           llvm::ArrayRef<llvm::Value*> arguments);

// A function of the engine that serves a whole gang at once. It is called with the gang, the mask, the
// arguments and, for a result, room for its Words. Each letter of `passing` says how an argument is passed.
struct GangFunction {
  static constexpr char kUniform = 'u';  // As it is. Lanes that differ get calls of their own.
  static constexpr char kWords = 'w';
  static constexpr char kWordsOrNull = 'z';  // Null for a constant zero.
  static constexpr char kNumbers = 'n';      // As the parts of LaneNumbers.

  llvm::StringRef name;
  llvm::StringRef passing;
  bool waits = false;
  bool uniform = false;  // Its result, which is then in the first lane.
};
llvm::CallInst* CallForGang(llvm::IRBuilderBase& builder, const GangFunction& function, llvm::Type* result,
                            llvm::ArrayRef<llvm::Value*> arguments);
std::optional<GangFunction> GangFunctionOf(const llvm::Value* value);

// Metadata of an access to memory that every lane of a gang has, whether or not it takes part.
inline constexpr llvm::StringLiteral kOwnMemory = "kcheck.own";

inline uint64_t ConstantOf(const llvm::Value* value) {
  return llvm::cast<llvm::ConstantInt>(value)->getZExtValue();
}

inline std::optional<uint32_t> Known(const llvm::Value* value) {
  return llvm::isa<llvm::ConstantInt>(value) ? std::optional<uint32_t>(ConstantOf(value)) : std::nullopt;
}

// Of the instruction's metadata of that kind.
inline std::string TextOf(const llvm::Instruction& instruction, llvm::StringRef kind) {
  return llvm::cast<llvm::MDString>(instruction.getMetadata(kind)->getOperand(0))->getString().str();
}

// A list that outlasts changes to the function.
template <typename Kind = llvm::Instruction>
std::vector<Kind*> All(llvm::Function& function) {
  std::vector<Kind*> found;
  for (llvm::Instruction& instruction : llvm::instructions(function)) {
    if (auto* match = llvm::dyn_cast<Kind>(&instruction)) found.push_back(match);
  }
  return found;
}

std::vector<llvm::CallInst*> AllCalls(llvm::Function& function, Primitive primitive);

// Erases the instruction. `value` may be null where nothing uses it.
void Replace(llvm::Instruction& instruction, llvm::Value* value);
// Erases instructions that only each other use.
void EraseAll(llvm::ArrayRef<llvm::Instruction*> instructions);

}  // namespace kcheck::emulator
