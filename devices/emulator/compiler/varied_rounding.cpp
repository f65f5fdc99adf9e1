// An operation is done in double and rounded up or down at random; an exact result stays exact. A built-in's
// error leans one way for a whole launch, as a real library's may.
#include "devices/emulator/compiler/varied_rounding.h"

#include <llvm/ADT/StringSwitch.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/Cloning.h>

#include <atomic>
#include <cmath>
#include <random>

#include "devices/emulator/compiler/callees.h"

namespace kcheck::emulator {
namespace {

std::atomic<uint64_t> rounding_seed = 0;

// Ranges are made many times as wide as the spread that is seen, so a part of each limit is enough.
constexpr double kShareOfLimit = 0.25;

// From the specification's tables for float.
struct Accuracy {
  double ulps = 0;
  double absolute = 0;
  bool grows_with_argument = false;  // By two ulps for each unit.
  bool cancels = false;              // It sums its arguments' products, so their errors count.
};

Accuracy AccuracyOf(llvm::StringRef name, bool relaxed) {
  constexpr double kLoose = 8192;
  const bool low = name.consume_front("half_") || name.consume_front("fast_");
  // OpenCL does not limit the native functions. They are taken to be the relaxed ones.
  relaxed |= name.consume_front("native_") || low;
  const bool sums = name.contains("_group_") && (name.ends_with("_add") || name.ends_with("_mul"));
  Accuracy accuracy =
      llvm::StringSwitch<Accuracy>(sums ? "dot" : name)
          .Cases({"dot", "cross", "mix", "distance", "smoothstep"}, {.ulps = 4, .cancels = true})
          .Cases({"sqrt", "rsqrt", "recip", "divide", "hypot", "length", "normalize", "degrees", "radians"},
                 {4})
          .Cases({"exp", "exp2"}, {4, 0, relaxed})
          .Cases({"log", "log2", "log10"}, {4, relaxed ? 0x1p-21 : 0})
          .Cases({"sin", "cos", "sinpi", "cospi", "sincos", "tan", "tanpi"}, {6, relaxed ? 0x1p-11 : 0})
          .Cases({"erf", "erfc", "tgamma", "lgamma"}, {16})
          .Cases({"pow", "pown", "powr", "rootn"}, {relaxed ? kLoose : 16})
          .Cases({"exp10", "expm1", "log1p", "cbrt", "sinh", "cosh", "tanh", "asinh", "acosh", "atanh",
                  "asin", "acos", "atan", "atan2", "asinpi", "acospi", "atanpi", "atan2pi"},
                 {relaxed ? kLoose : 6, relaxed ? 0x1p-20 : 0})
          .Default({});
  if (low && accuracy.ulps > 0) accuracy.ulps = kLoose;
  return accuracy;
}

class RoundingVarier {
 public:
  RoundingVarier(llvm::Function& function, const VariedRounding& rounding, std::mt19937_64& salts)
      : rounding_(rounding), salts_(salts), b_(&*function.getEntryBlock().getFirstNonPHIOrDbgOrAlloca()) {
    llvm::CallInst* seed =
        b_.CreateCall(function.getParent()->getOrInsertFunction(kRoundingSeed, b_.getInt64Ty()));
    seed->setDoesNotAccessMemory();
    seed->addFnAttr(llvm::Attribute::WillReturn);
    seed_ = seed;
    draws_ = b_.CreateAlloca(b_.getInt64Ty());
    draws_->moveBefore(function.getEntryBlock().begin());
    b_.CreateStore(b_.getInt64(0), draws_);
  }

  void Vary(llvm::Instruction& instruction) {
    b_.SetInsertPoint(&instruction);
    auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction);
    if (call != nullptr && call->getCalledFunction() != nullptr && call->getCalledFunction()->isDeclaration())
      return VaryCall(*call);
    llvm::Type* type = instruction.getType();
    if (!IsVaried(type)) return;
    const unsigned opcode = instruction.getOpcode();
    if (opcode == llvm::Instruction::FPTrunc)
      return Replace(instruction, Rounded(Wide(instruction.getOperand(0)), type));
    if (!instruction.isBinaryOp() || opcode == llvm::Instruction::FRem) return;
    Value* exact = b_.CreateBinOp(static_cast<llvm::Instruction::BinaryOps>(opcode),
                                  Wide(instruction.getOperand(0)), Wide(instruction.getOperand(1)));
    if (opcode == llvm::Instruction::FDiv) exact = Leaning(exact, type, {3}, nullptr);
    const bool sums = opcode == llvm::Instruction::FAdd || opcode == llvm::Instruction::FSub;
    Replace(instruction, Rounded(exact, type, sums ? Odds::kKeepMean : Odds::kEven));
  }

 private:
  using Value = llvm::Value;

  bool IsVaried(llvm::Type* type) const {
    // Beside narrower numbers, a double's rounding is nothing.
    if (type->getScalarType()->isDoubleTy()) return rounding_.narrowest == ElementType::kDouble;
    return type->isFPOrFPVectorTy() && type->getScalarSizeInBits() >= 8 * SizeOf(rounding_.narrowest);
  }
  static int DigitsOf(llvm::Type* type) { return type->getScalarType()->getFPMantissaWidth(); }
  static void Replace(llvm::Instruction& instruction, Value* value) {
    instruction.replaceAllUsesWith(value);
    instruction.eraseFromParent();
  }
  Value* Wide(Value* value) {
    return b_.CreateFPExt(value, value->getType()->getWithNewType(b_.getDoubleTy()));
  }
  Value* Bits(Value* wide) {
    return b_.CreateBitCast(wide, wide->getType()->getWithNewType(b_.getInt64Ty()));
  }
  Value* Size(Value* value) { return b_.CreateUnaryIntrinsic(llvm::Intrinsic::fabs, value); }
  static Value* Number(Value* like, double number) { return llvm::ConstantFP::get(like->getType(), number); }

  Value* Mixed(Value* bits) {
    const auto odd = [&](uint64_t factor) { return llvm::ConstantInt::get(bits->getType(), factor); };
    // A sum that a tiny term leaves unmoved meets the same operands again, and must get a new draw.
    Value* draw = b_.CreateAdd(b_.CreateLoad(b_.getInt64Ty(), draws_), b_.getInt64(salts_() | 1));
    b_.CreateStore(draw, draws_);
    Value* salted = b_.CreateAdd(seed_, draw);
    if (auto* vector = llvm::dyn_cast<llvm::FixedVectorType>(bits->getType()))
      salted = b_.CreateVectorSplat(vector->getNumElements(), salted);
    Value* mixed = b_.CreateMul(b_.CreateXor(bits, salted), odd(0x9e3779b97f4a7c15));
    return b_.CreateMul(b_.CreateXor(mixed, b_.CreateLShr(mixed, 32)), odd(0xbf58476d1ce4e5b9));
  }
  // One bit of the seed: the same for a whole launch.
  Value* Coin(uint64_t bit) { return b_.CreateIsNotNull(b_.CreateAnd(seed_, uint64_t{1} << bit)); }
  // A result whose last bits are zero is taken to be exact, as exp(0) and 6 / 3 are.
  Value* IsInexact(Value* wide, llvm::Type* type) {
    const int kept = DigitsOf(type) * 2 / 3;
    return b_.CreateIsNotNull(b_.CreateAnd(Bits(wide), (uint64_t{1} << (53 - kept)) - 1));
  }

  // Even odds show both ways in a few runs. A sum needs the odds that keep its mean, or tiny terms would
  // inflate it.
  enum class Odds { kEven, kKeepMean };

  Value* Rounded(Value* wide, llvm::Type* type, Odds odds = Odds::kEven) {
    if (type == wide->getType()) return Nudged(wide, type, 1);
    const bool half = type->getScalarType()->isHalfTy();
    Value* least_normal = Number(wide, half ? 0x1p-14 : 0x1p-126);
    Value* tiny = b_.CreateFCmpOLT(Size(wide), least_normal);
    if (half ? rounding_.half_flushes : rounding_.flushes)
      wide =
          b_.CreateSelect(Coin(0), b_.CreateSelect(tiny, b_.CreateFMul(wide, Number(wide, 0)), wide), wide);
    // A denormal has the steps of the least normal number.
    Value* lift =
        half ? b_.CreateSelect(tiny, b_.CreateCopySign(least_normal, wide), Number(wide, 0)) : nullptr;
    Value* bits = Bits(half ? b_.CreateFAdd(wide, lift) : wide);
    const int dropped = 53 - DigitsOf(type);
    Value* carry =
        b_.CreateLShr(odds == Odds::kEven ? b_.CreateAShr(Mixed(bits), 63) : Mixed(bits), 64 - dropped);
    if (half ? rounding_.half_truncates : rounding_.truncates)
      carry = b_.CreateSelect(Coin(1), llvm::Constant::getNullValue(carry->getType()), carry);
    Value* rounded =
        b_.CreateBitCast(b_.CreateAnd(b_.CreateAdd(bits, carry), ~uint64_t{0} << dropped), wide->getType());
    if (half) rounded = b_.CreateFSub(rounded, lift);
    return b_.CreateFPTrunc(b_.CreateFPTrunc(rounded, type->getWithNewType(b_.getFloatTy())), type);
  }

  // Moves each value up or down by chance.
  Value* Nudged(Value* wide, llvm::Type* type, double ulps) {
    const double step = std::ldexp(ulps, 1 - DigitsOf(type));
    Value* factor =
        b_.CreateSelect(b_.CreateIsNeg(Mixed(Bits(wide))), Number(wide, 1 + step), Number(wide, 1 - step));
    return b_.CreateSelect(IsInexact(wide, type), b_.CreateFMul(wide, factor), wide);
  }

  Value* Leaning(Value* wide, llvm::Type* type, Accuracy accuracy, Value* argument) {
    // Only float has relaxed limits, and half's are tighter in its own ulps.
    if (!type->getScalarType()->isFloatTy())
      accuracy = {std::min(accuracy.ulps, DigitsOf(type) < 24 ? 2.0 : 16.0)};
    Value* ulps = Number(wide, accuracy.ulps);
    if (accuracy.grows_with_argument)
      ulps = b_.CreateFAdd(ulps, b_.CreateFMul(Size(Wide(argument)), Number(wide, 2)));
    Value* relative = b_.CreateFMul(ulps, Number(wide, std::ldexp(kShareOfLimit, 1 - DigitsOf(type))));
    Value* error =
        b_.CreateFAdd(b_.CreateFMul(Size(wide), relative), Number(wide, kShareOfLimit * accuracy.absolute));
    Value* moved = b_.CreateFAdd(wide, b_.CreateSelect(Coin(2 + salts_() % 62), error, b_.CreateFNeg(error)));
    return b_.CreateSelect(IsInexact(wide, type), moved, wide);
  }

  void VaryCall(llvm::CallInst& call) {
    const llvm::StringRef name = PlainName(*call.getCalledFunction());
    llvm::Type* type = call.getType();
    if (name.starts_with("vstore_half") || name.starts_with("vstorea_half") ||
        name.starts_with("convert_half")) {
      Value* stored = call.getArgOperand(0);
      llvm::Type* half = stored->getType()->getWithNewType(b_.getHalfTy());
      if (IsVaried(half) && stored->getType()->isFPOrFPVectorTy())
        call.setArgOperand(0, b_.CreateFPExt(Rounded(Wide(stored), half), stored->getType()));
      return;
    }
    if (!IsVaried(type)) return;
    if (name == "fma" || name == "mad" || call.getIntrinsicID() == llvm::Intrinsic::fmuladd) {
      Value* product = b_.CreateFMul(Wide(call.getArgOperand(0)), Wide(call.getArgOperand(1)));
      if (name != "fma") product = Wide(Rounded(product, type));
      return Replace(call,
                     Rounded(b_.CreateFAdd(product, Wide(call.getArgOperand(2))), type, Odds::kKeepMean));
    }
    const Accuracy accuracy = AccuracyOf(name, rounding_.relaxed);
    if (accuracy.ulps == 0) return;
    for (llvm::Use& argument : call.args()) {
      llvm::Type* given = argument->getType();
      if (accuracy.cancels && IsVaried(given)) argument.set(Rounded(Nudged(Wide(argument), given, 1), given));
    }
    Value* plain = b_.Insert(call.clone());
    Replace(call, Rounded(Leaning(Wide(plain), type, accuracy, call.getArgOperand(0)), type));
  }

  const VariedRounding& rounding_;
  std::mt19937_64& salts_;  // One for each operation, so that two with one result do not round alike.
  llvm::IRBuilder<> b_;
  Value* seed_ = nullptr;
  llvm::AllocaInst* draws_ = nullptr;
};

// So that one work-item has one sequence of draws. Recursion, which is refused later, must not keep it going.
void InlineCalls(llvm::Function& kernel) {
  constexpr int kDeepest = 32;
  constexpr unsigned kMostInstructions = 1'000'000;
  for (int depth = 0; depth < kDeepest && kernel.getInstructionCount() < kMostInstructions; ++depth) {
    std::vector<llvm::CallInst*> calls;
    for (llvm::Instruction& instruction : llvm::instructions(kernel)) {
      auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction);
      const llvm::Function* callee = call != nullptr ? call->getCalledFunction() : nullptr;
      if (callee != nullptr && callee != &kernel && !callee->isDeclaration()) calls.push_back(call);
    }
    if (calls.empty()) return;
    for (llvm::CallInst* call : calls) {
      llvm::InlineFunctionInfo unused;
      llvm::InlineFunction(*call, unused, false, nullptr, false);
    }
  }
}

}  // namespace

void VaryRounding(llvm::Module& module, const VariedRounding& rounding) {
  std::mt19937_64 salts(1);
  for (llvm::Function& function : module) {
    if (function.getCallingConv() == llvm::CallingConv::SPIR_KERNEL && !function.isDeclaration())
      InlineCalls(function);
  }
  for (llvm::Function& function : module) {
    if (function.isDeclaration()) continue;
    std::vector<llvm::Instruction*> instructions;
    for (llvm::Instruction& instruction : llvm::instructions(function)) instructions.push_back(&instruction);
    RoundingVarier varier(function, rounding, salts);
    for (llvm::Instruction* instruction : instructions) varier.Vary(*instruction);
  }
}

uint64_t RoundingSeed() { return rounding_seed; }

void SeedRounding(uint64_t launch) { rounding_seed = std::mt19937_64(launch)(); }

}  // namespace kcheck::emulator
