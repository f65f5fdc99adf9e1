// What a call in a program means to the engine, and which functions a kernel reaches.
#pragma once

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/Module.h>

#include <stdexcept>

namespace kcheck::emulator {

// Thrown with the name of something that a board would run, but the emulator cannot.
struct Unsupported : std::runtime_error {
  using std::runtime_error::runtime_error;
};

enum class Callee {
  kInlined,
  kPure,  // Also intrinsics and host functions: its result depends only on its arguments.
  kWorkItem,
  kSubGroupQuery,
  kBarrier,
  kSubGroupBarrier,
  kFence,
  kCollective,
  kCopy,
  kCopied,
  kAwait,
  kReconvergence,
  kYield,
  kImage,
  kHandle,
  kSampler,
  kToSpace,
  kGetFence,
  kPrint,
  kUninitializedValue,
  kDoubt,
  kMisuse,
  kLaneSubscript,
  kUndefined,
};

// The calls that Flatten adds.
inline constexpr llvm::StringLiteral kUninitializedValue = "__kcheck_uninitialized";
inline constexpr llvm::StringLiteral kReconverge = "__kcheck_reconverge";
inline constexpr llvm::StringLiteral kYieldName = "__kcheck_yield";
inline constexpr llvm::StringLiteral kLaneSubscript = "__kcheck_lane_subscript";  // (i64 index, i64 lanes)

// Its metadata on a subscript of a structure's last array.
inline constexpr llvm::StringLiteral kMayRunOn = "kcheck.may_run_on";
// And on a load of a vector that means none of its lanes.
inline constexpr llvm::StringLiteral kOnlyPlaces = "kcheck.only_places";

// "barrier" for "_Z7barrierj".
llvm::StringRef PlainName(const llvm::Function& function);
Callee Classify(const llvm::Function& function);

// `roots`, and every function and variable that their code or initial values name, at any depth.
using Reach = llvm::SetVector<const llvm::GlobalValue*>;
Reach ReachedFrom(llvm::ArrayRef<const llvm::GlobalValue*> roots);

// A copy of a module with nothing but `kept`.
std::unique_ptr<llvm::Module> CopyOnly(const llvm::Module& module, const Reach& kept);

// The source's name of a variable: clang adds its function's name and numbers.
std::string SourceName(const llvm::Value& variable);

}  // namespace kcheck::emulator
