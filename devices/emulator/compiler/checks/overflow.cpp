// Halves that overflow and NaNs that are born (checks/births.h). A launch's own code gains no instruction:
// its stores only say which of them hold floating-point numbers, for the screen. In a twin's code, each
// operation that may be a birth gets a site, and a finite result wherever the run mends that site.
#include <CL/cl.h>
#include <llvm/IR/IntrinsicInst.h>

#include "core/magnitudes.h"
#include "devices/emulator/builtins/host_maths.h"
#include "devices/emulator/compiler/block_order.h"
#include "devices/emulator/compiler/callees.h"
#include "devices/emulator/compiler/lowering/calls.h"
#include "devices/emulator/compiler/passes.h"

namespace kcheck::emulator {
namespace {

using llvm::Value;

constexpr double kRoundsToInfinity = 65520;
// A mask of -1e9 or of -FLT_MAX is meant to become minus infinity. No result strays so far past the limit.
constexpr double kHighestWideMask = -0x1p29;
// It is in the domain of most functions. Unlike 0 or 1, it is seldom what mending an earlier birth gives.
constexpr double kMendedNan = 0.71875;

bool IsOfHalves(const Value* value) { return value->getType()->getScalarType()->isHalfTy(); }

// As the source calls it.
std::string NameOfOperation(const llvm::Instruction& instruction) {
  using Op = llvm::Instruction;
  if (instruction.hasMetadata(kResultOf)) return TextOf(instruction, kResultOf) + "'s result";
  if (instruction.isCast()) return "a conversion";
  const auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction);
  if (call == nullptr) {
    const unsigned opcode = instruction.getOpcode();
    return opcode == Op::FAdd   ? "a sum"
           : opcode == Op::FSub ? "a difference"
           : opcode == Op::FMul ? "a product"
                                : "a quotient";
  }
  if (call->getIntrinsicID() == llvm::Intrinsic::fmuladd) return "a multiply-add";
  llvm::StringRef name = PlainName(*call->getCalledFunction());
  name.consume_front(builtins::kHostMathsPrefix);
  name.consume_front("llvm.");
  return name.split('.').first.str();
}

// The operands of an operation that computes floating-point numbers. None for any other, and none where all
// are constants: what the source spells out is meant.
llvm::SmallVector<Value*, 3> OperandsOfArithmetic(llvm::Instruction& instruction) {
  const auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction);
  const bool computes =
      call != nullptr
          ? Classify(*call->getCalledFunction()) == Callee::kPure
          : llvm::isa<llvm::BinaryOperator, llvm::FPTruncInst, llvm::SIToFPInst, llvm::UIToFPInst>(
                instruction);
  llvm::SmallVector<Value*, 3> operands;
  if (!computes || !instruction.getType()->isFPOrFPVectorTy()) return operands;
  for (Value* operand : instruction.operands()) {
    if (operand->getType()->isFPOrFPVectorTy() || instruction.isCast()) operands.push_back(operand);
  }
  if (llvm::all_of(operands, llvm::IsaPred<llvm::Constant>)) operands.clear();
  return operands;
}

// Whether the value is made, in a few steps, from a constant that is no higher than that.
bool ComesFromConstant(const Value* value, double highest, int steps = 6) {
  if (!value->getType()->isFPOrFPVectorTy()) return false;
  if (const auto* constant = llvm::dyn_cast<llvm::Constant>(value)) {
    const auto* number = llvm::dyn_cast_or_null<llvm::ConstantFP>(
        constant->getType()->isVectorTy() ? constant->getSplatValue() : constant);
    return number != nullptr && number->getValue().convertToDouble() <= highest;
  }
  const auto* instruction = llvm::dyn_cast<llvm::Instruction>(value);
  return steps > 0 && instruction != nullptr &&
         llvm::any_of(instruction->operands(),
                      [&](const Value* operand) { return ComesFromConstant(operand, highest, steps - 1); });
}

// Adds the calls of exponential functions whose results the value only rounds or gathers.
bool FindExponentials(Value* value, llvm::DenseSet<const Value*>& calls) {
  auto* instruction = llvm::dyn_cast<llvm::Instruction>(value);
  if (instruction == nullptr) return false;
  if (llvm::isa<llvm::FPTruncInst>(instruction)) return FindExponentials(instruction->getOperand(0), calls);
  if (llvm::isa<llvm::InsertElementInst>(instruction)) {
    Value* others = instruction->getOperand(0);
    return (llvm::isa<llvm::Constant>(others) || FindExponentials(others, calls)) &&
           FindExponentials(instruction->getOperand(1), calls);
  }
  if (!llvm::isa<llvm::CallInst>(instruction) || OperandsOfArithmetic(*instruction).empty() ||
      !llvm::is_contained({"exp", "exp2", "exp10", "expm1", "sinh", "cosh"}, NameOfOperation(*instruction)))
    return false;
  calls.insert(instruction);
  return true;
}

class BirthMender {
 public:
  explicit BirthMender(Instrumenter& b) : b_(b) {}

  // Sites are numbered in the order of the code, by which the first of several births is told.
  void Run() {
    const std::vector<llvm::Instruction*> instructions = InstructionsInOrder(*b_.function);
    for (llvm::Instruction* instruction : instructions) {
      if (llvm::isa<llvm::FPTruncInst>(instruction) && IsOfHalves(instruction) &&
          FindExponentials(instruction, exponentials_))
        rounded_exponentials_.insert(instruction);
    }
    for (llvm::Instruction* instruction : instructions) {
      b_.SetInsertPoint(instruction);
      if (IsCallOf(kWriteImage, instruction)) MendColour(*instruction);
      if (IsCallOf(kJoinCollective, instruction)) NumberCollective(*instruction);
      if (const auto operands = OperandsOfArithmetic(*instruction); !operands.empty())
        MendResult(*instruction, operands);
    }
  }

 private:
  using Operands = llvm::ArrayRef<Value*>;

  static Value* Number(const Value* like, double number) {
    return llvm::ConstantFP::get(like->getType(), number);
  }
  Value* Size(Value* value) { return b_.CreateUnaryIntrinsic(llvm::Intrinsic::fabs, value); }
  Value* Saturated(Value* value) { return b_.CreateCopySign(Number(value, kLargestHalf), value); }

  // The lanes of `result` in which that holds of some operand. An operand of another length counts for all.
  Value* AnyOperand(const Value* result, Operands operands, llvm::function_ref<Value*(Value*)> holds) {
    llvm::Type* type = result->getType()->getWithNewType(b_.getInt1Ty());
    Value* any = llvm::Constant::getNullValue(type);
    for (Value* operand : operands) {
      if (!operand->getType()->isFPOrFPVectorTy()) continue;
      Value* lanes = holds(operand);
      if (lanes->getType() != type) {
        lanes = b_.CreateSelect(b_.AnyBit(lanes), llvm::Constant::getAllOnesValue(type),
                                llvm::Constant::getNullValue(type));
      }
      any = b_.CreateOr(any, lanes);
    }
    return any;
  }

  // Whether the value is an argument or comes from global memory, and was only moved since.
  bool IsGiven(Value* value, int steps = 6) const {
    if (auto* load = llvm::dyn_cast<llvm::LoadInst>(value)) {
      const std::optional<Located> located = LocatedAt(load->getPointerOperand());
      return !located || b_.MayReach(located->site(), [](const RegionInfo& info, const RegionMode&) {
        return info.space == AddressSpace::kGlobal || info.space == AddressSpace::kConstant;
      });
    }
    if (steps == 0 || !llvm::isa<llvm::ExtractElementInst, llvm::InsertElementInst, llvm::ShuffleVectorInst,
                                 llvm::SelectInst, llvm::PHINode, llvm::BitCastInst>(value))
      return false;
    return llvm::any_of(llvm::cast<llvm::Instruction>(value)->operands(), [&](Value* operand) {
      return operand->getType()->getScalarSizeInBits() > 1 && IsGiven(operand, steps - 1);
    });
  }

  // The lanes in which an operand is a mask, and so is meant to end as minus infinity. A sum that only
  // happens to be so low is none.
  Value* IsMask(Value* operand) {
    const double highest = IsOfHalves(operand) ? -kLargestHalf : kHighestWideMask;
    const bool is_given = !IsOfHalves(operand) && IsGiven(operand);
    if (!is_given && !ComesFromConstant(operand, highest))
      return llvm::Constant::getNullValue(operand->getType()->getWithNewType(b_.getInt1Ty()));
    return b_.CreateFCmpOLE(operand, Number(operand, highest));
  }

  Value* Overflowed(Value* result, Operands operands, unsigned opcode) {
    Value* meant = AnyOperand(result, operands, [&](Value* operand) {
      Value* lanes = b_.CreateFCmpUEQ(Size(operand), llvm::ConstantFP::getInfinity(operand->getType()));
      return b_.CreateOr(lanes, IsMask(operand));
    });
    if (opcode == llvm::Instruction::FDiv)
      meant = b_.CreateOr(meant, b_.CreateFCmpOEQ(operands[1], Number(result, 0)));
    return b_.CreateAnd(b_.CreateFCmpOGE(Size(result), Number(result, kRoundsToInfinity)),
                        b_.CreateNot(meant));
  }

  // Gives `mended` in those lanes that are born, if the run mends this site, and else `value`.
  Value* Mend(Site site, Value* born, Operands operands, Value* value, Value* mended) {
    llvm::Type* floats = value->getType()->getWithNewType(b_.getFloatTy());
    llvm::SmallVector<Value*> shown;
    for (Value* operand : operands.take_front(3)) {
      if (operand->getType()->getWithNewType(b_.getFloatTy()) != floats) break;
      shown.push_back(b_.CreateCast(
          llvm::CastInst::getCastOpcode(operand, !llvm::isa<llvm::UIToFPInst>(value), floats, true), operand,
          floats));
    }
    site.operand_count = shown.size();
    shown.resize(3, llvm::Constant::getNullValue(floats));
    const uint32_t index = b_.AddSite(std::move(site));
    Value* wanted =
        b_.Invariant(b_.getInt8Ty(), b_.At(b_.GroupField(b_.getPtrTy(), offsetof(Group, mended)), index));
    Value* mends = b_.CreateLoad(b_.getInt8Ty(), b_.At(b_.function->getArg(1), offsetof(Group, mends)));
    born = b_.CreateSelect(b_.CreateIsNotNull(b_.CreateAnd(wanted, mends)), born,
                           llvm::Constant::getNullValue(born->getType()));
    Value* lanes = b_.CreateSExt(born, floats->getWithNewType(b_.getInt32Ty()));
    Value* any = b_.AnyBit(lanes);
    b_.OnlyIf(any, CallForGang(b_, {"NoteBirths", "uwzzz"}, b_.getVoidTy(),
                               {b_.getInt32(index), lanes, shown[0], shown[1], shown[2]}));
    return b_.CreateSelect(born, mended, value);
  }

  void MendResult(llvm::Instruction& instruction, Operands operands) {
    const llvm::SmallVector<llvm::Use*> uses(llvm::make_pointer_range(instruction.uses()));
    const bool mends_all = b_.variant.twin == Twin::kAllBirths;
    const bool is_exponential = exponentials_.contains(&instruction);
    const std::string name = NameOfOperation(instruction);
    b_.InsertAfter(instruction);
    Value* result = &instruction;
    if (is_exponential ? mends_all : IsOfHalves(result) && !rounded_exponentials_.contains(result)) {
      result =
          Mend({.kind = is_exponential ? Site::Kind::kExponential : Site::Kind::kOverflow, .name = name},
               Overflowed(result, operands, instruction.getOpcode()), operands, result, Saturated(result));
    }
    if (mends_all && !instruction.isCast()) {
      const auto is_nan = [&](Value* value) { return b_.CreateFCmpUNO(value, value); };
      Value* passed_on = AnyOperand(result, operands, is_nan);
      result = Mend({.kind = Site::Kind::kNan, .name = name},
                    b_.CreateAnd(is_nan(result), b_.CreateNot(passed_on)), operands, result,
                    Number(result, kMendedNan));
    }
    for (llvm::Use* use : uses) use->set(result);
  }

  // The engine rounds the colour to the image's format.
  void MendColour(llvm::Instruction& write) {
    llvm::Use& words = write.getOperandUse(4);
    Value* colour = b_.CreateBitCast(words, words->getType()->getWithNewType(b_.getFloatTy()));
    Value* format = b_.Invariant(
        b_.getInt32Ty(),
        b_.At(write.getOperand(1), offsetof(ImageArgument, layout) + offsetof(ImageLayout, channel_type)));
    Value* born = Overflowed(colour, colour, llvm::Instruction::FPTrunc);
    born = b_.CreateSelect(b_.CreateICmpEQ(format, b_.getInt32(CL_HALF_FLOAT)), born,
                           llvm::Constant::getNullValue(born->getType()));
    Value* mended = Mend({.kind = Site::Kind::kOverflow, .name = "an image write"}, born, colour, colour,
                         Saturated(colour));
    words = b_.CreateBitCast(mended, words->getType());
  }

  // The engine mends these itself.
  void NumberCollective(const llvm::Instruction& call) {
    const uint32_t birth = b_.AddSite({.kind = Site::Kind::kOverflow, .name = "a group function"});
    b_.sites[ConstantOf(call.getOperand(0))].birth = birth;
  }

  Instrumenter& b_;
  llvm::DenseSet<const Value*> exponentials_;  // Those that are rounded to half at once.
  llvm::DenseSet<const Value*> rounded_exponentials_;
};

}  // namespace

void CheckOverflow(Instrumenter& b) {
  for (const Located& located : b.Accesses()) {
    Site& site = b.sites[located.site()];
    const auto* store = llvm::dyn_cast<llvm::StoreInst>(&located.access());
    if (store != nullptr && site.kind == Site::Kind::kWrite &&
        store->getOperand(0)->getType()->isFPOrFPVectorTy())
      site.float_bytes = store->getOperand(0)->getType()->getScalarSizeInBits() / 8;
  }
  if (b.variant.twin != Twin::kNone) BirthMender(b).Run();
}

}  // namespace kcheck::emulator
