// The functions that the engine provides: work-item functions, waits, images and printf.
#pragma once

#include "devices/emulator/compiler/instrumenter.h"

namespace kcheck::emulator {

// Replaces the call, unless it only computes or gives a pointer.
void LowerCall(Instrumenter& b, llvm::CallInst& call);
// `given` are the first few of the flags, the order and the scope.
void LowerFence(Instrumenter& b, llvm::ArrayRef<llvm::Value*> given);
// get_global_id, get_sub_group_size and the like, as 64 bits. `dimension` may be null.
llvm::Value* QueryWorkItem(Instrumenter& b, llvm::StringRef name, llvm::Value* dimension);

// Of the engine's functions. The first argument of each is its site.
inline constexpr GangFunction kWait = {"Wait", "uu", true};  // And the operation.
inline constexpr GangFunction kJoinCollective = {
    "JoinCollective", "uuwzn", true};  // The operation, value, uninitialized bits and operand.
inline constexpr GangFunction kReadImage = {"ReadImage",
                                            "uuuuw"};  // The image, components, sampler and place.
inline constexpr GangFunction kSampleImage = {"SampleImage", "uuuuw"};
inline constexpr GangFunction kWriteImage = {"WriteImage",
                                             "uuuww"};  // The image, components, place and colour.

inline bool IsCallOf(const GangFunction& function, const llvm::Value* value) {
  const std::optional<GangFunction> called = GangFunctionOf(value);
  return called && called->name == function.name;
}

// Those work-items of a sub-group that come here wait for each other.
llvm::CallInst* WaitForSubGroup(Instrumenter& b);

// Metadata of a copy whose read and write are two steps. NumberSites makes two copies of it, by way of a
// *stage*: a variable that has no kLocate call.
inline constexpr llvm::StringLiteral kStaged = "kcheck.staged";

}  // namespace kcheck::emulator
