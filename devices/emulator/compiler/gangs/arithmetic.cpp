#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/LoopUtils.h>

#include <cmath>

#include "devices/emulator/builtins/host_maths.h"
#include "devices/emulator/compiler/gangs/widener.h"
#include "devices/emulator/compiler/jit.h"

namespace kcheck::emulator {
namespace {

using llvm::Value;

// Calls `make` for each component, with that component of each operand. A scalar operand stands for all.
Parts ForEachComponent(LaneBuilder& b, llvm::Instruction& instruction, llvm::User::op_range operands,
                       llvm::function_ref<Value*(llvm::ArrayRef<Value*>)> make) {
  const auto given = llvm::map_to_vector(operands, [&](Value* operand) { return b.PartsOf(operand); });
  Parts results;
  for (unsigned index = 0; index < ComponentCount(instruction.getType()); ++index)
    results.push_back(make(
        llvm::map_to_vector(given, [&](const Parts& parts) { return parts[parts.size() > 1 ? index : 0]; })));
  return results;
}

// No processor divides vectors of integers. A double holds any quotient of 32 bits well enough to cut it off.
Value* Divide(LaneBuilder& b, unsigned opcode, Value* dividend, Value* divisor) {
  using Op = llvm::Instruction;
  const bool is_signed = opcode == Op::SDiv || opcode == Op::SRem;
  const auto real = [&](Value* value) {
    return b.CreateCast(is_signed ? Op::SIToFP : Op::UIToFP, value, b.Wide(b.getDoubleTy()));
  };
  Value* top = real(dividend);
  Value* quotient = b.CreateCast(is_signed ? Op::FPToSI : Op::FPToUI, b.CreateFDiv(top, real(divisor)),
                                 dividend->getType());
  return opcode == Op::SDiv || opcode == Op::UDiv ? quotient
                                                  : b.CreateSub(dividend, b.CreateMul(quotient, divisor));
}

// LLVM would convert each lane by itself.
Value* ConvertSaturating(LaneBuilder& b, Value* value, llvm::Type* type, bool is_signed) {
  if (value->getType()->getScalarType()->isHalfTy()) value = b.CreateFPExt(value, b.Wide(b.getFloatTy()));
  const unsigned bits = type->getScalarSizeInBits();
  const double end = std::ldexp(1, static_cast<int>(bits) - (is_signed ? 1 : 0));
  const auto number = [&](double bound) { return llvm::ConstantFP::get(value->getType(), bound); };
  Value* least = number(is_signed ? -end : 0);
  Value* ordered = b.CreateSelect(b.CreateFCmpORD(value, value), value, number(0));
  Value* raised = b.CreateSelect(b.CreateFCmpOGT(ordered, least), ordered, least);
  Value* converted = is_signed ? b.CreateFPToSI(raised, type) : b.CreateFPToUI(raised, type);
  Value* most = llvm::ConstantInt::get(
      type, is_signed ? llvm::APInt::getSignedMaxValue(bits) : llvm::APInt::getMaxValue(bits));
  return b.CreateSelect(b.CreateFCmpOGE(value, number(end)), most, converted);
}

// Null for another intrinsic.
Value* Reduce(LaneBuilder& b, llvm::CallInst& call) {
  namespace Intrinsic = llvm::Intrinsic;
  const Intrinsic::ID id = call.getIntrinsicID();
  const bool compares = id == Intrinsic::vector_reduce_umax;
  if (!compares &&
      !llvm::is_contained(
          {Intrinsic::vector_reduce_or, Intrinsic::vector_reduce_and, Intrinsic::vector_reduce_add}, id))
    return nullptr;
  Value* result = nullptr;
  for (Value* part : b.PartsOf(call.getArgOperand(0))) {
    result = result == nullptr ? part
             : compares
                 ? b.CreateBinaryIntrinsic(Intrinsic::umax, result, part)
                 : b.CreateBinOp(
                       static_cast<llvm::Instruction::BinaryOps>(llvm::getArithmeticReductionInstruction(id)),
                       result, part);
  }
  return result;
}

// Null unless there is such a function, and the result is only rounded to a float or a half. It may differ
// from the scalar one in a double's last two bits, which shows in one float of 100 million.
Value* CallVectorMaths(LaneBuilder& b, llvm::CallInst& call) {
  llvm::StringRef name = call.getCalledFunction()->getName();
  if (!name.consume_front(builtins::kHostMathsPrefix) || b.function.hasFnAttribute(kRoundsToZero) ||
      !llvm::all_of(call.users(), llvm::IsaPred<llvm::FPTruncInst>))
    return nullptr;
  const std::optional<VectorMaths> maths = FindVectorMaths(name, call.arg_size());
  if (!maths) return nullptr;
  // What an idle lane holds might take the slow way.
  const auto arguments = llvm::map_to_vector(call.args(), [&](Value* argument) {
    Value* all = b.PartsOf(argument)[0];
    return b.CreateSelect(b.LanesOf(b.mask), all, llvm::ConstantFP::get(all->getType(), 0.5));
  });
  llvm::Type* type = llvm::FixedVectorType::get(b.getDoubleTy(), maths->lanes);
  const llvm::FunctionCallee function = b.function.getParent()->getOrInsertFunction(
      maths->symbol,
      llvm::FunctionType::get(type, llvm::SmallVector<llvm::Type*>(arguments.size(), type), false));
  Parts results;
  for (unsigned lane = 0; lane < b.width; lane += maths->lanes) {
    results.push_back(b.CreateCall(function, llvm::map_to_vector(arguments, [&](Value* all) {
                                     return b.CreateShuffleVector(
                                         all, llvm::createSequentialMask(lane, maths->lanes, 0));
                                   })));
  }
  return llvm::concatenateVectors(b, results);
}

Parts WidenCall(LaneBuilder& b, llvm::CallInst& call) {
  llvm::Type* type = b.Wide(call.getType()->getScalarType());
  if (PrimitiveOf(&call) == Primitive::kLane) return {b.CreateStepVector(type)};
  if (PrimitiveOf(&call) == Primitive::kMayOverflow) {
    return ForEachComponent(b, call, call.args(), [&](llvm::ArrayRef<Value*> x) {
      return Overflows(b, ConstantOf(call.getArgOperand(0)), x[1], x[2]);
    });
  }
  const llvm::Intrinsic::ID id = call.getIntrinsicID();
  if (Value* reduced = Reduce(b, call)) return {reduced};
  if (Value* result = CallVectorMaths(b, call)) return {result};
  if (!llvm::isTriviallyVectorizable(id)) return b.LaneByLane(call);
  return ForEachComponent(b, call, call.args(), [&](llvm::ArrayRef<Value*> given) -> Value* {
    if (id == llvm::Intrinsic::fptosi_sat || id == llvm::Intrinsic::fptoui_sat)
      return ConvertSaturating(b, given[0], type, id == llvm::Intrinsic::fptosi_sat);
    llvm::SmallVector<Value*> arguments(given);
    for (unsigned i = 0; i < arguments.size(); ++i) {
      if (!llvm::isVectorIntrinsicWithScalarOpAtArg(id, i, nullptr)) continue;
      if (!b.divergence.IsUniform(call.getArgOperand(i))) throw CannotWiden();
      arguments[i] = call.getArgOperand(i);
    }
    return b.CreateIntrinsic(type, id, arguments);
  });
}

Parts Rearrange(LaneBuilder& b, llvm::Instruction& instruction) {
  Parts parts = b.PartsOf(instruction.getOperand(0));
  if (const auto* shuffle = llvm::dyn_cast<llvm::ShuffleVectorInst>(&instruction)) {
    llvm::append_range(parts, b.PartsOf(shuffle->getOperand(1)));
    return llvm::map_to_vector<4>(shuffle->getShuffleMask(),
                                  [&](int index) { return parts[std::max(index, 0)]; });
  }
  Value* index = instruction.getOperand(instruction.getNumOperands() - 1);
  const auto choose = [&](unsigned at, Value* yes, Value* no) {
    if (const auto known = Known(index)) return *known == at ? yes : no;
    Value* own = b.divergence.IsUniform(index) ? index : b.PartsOf(index)[0];
    return b.CreateSelect(b.CreateICmpEQ(own, llvm::ConstantInt::get(own->getType(), at)), yes, no);
  };
  if (llvm::isa<llvm::ExtractElementInst>(instruction)) {
    for (unsigned at = 1; at < parts.size(); ++at) parts[0] = choose(at, parts[at], parts[0]);
    return {parts[0]};
  }
  Value* inserted = b.PartsOf(instruction.getOperand(1))[0];
  for (unsigned at = 0; at < parts.size(); ++at) parts[at] = choose(at, inserted, parts[at]);
  return parts;
}

}  // namespace

Parts WidenArithmetic(LaneBuilder& b, llvm::Instruction& instruction) {
  using Op = llvm::Instruction;
  const unsigned opcode = instruction.getOpcode(), count = ComponentCount(instruction.getType());
  llvm::Type* scalar = instruction.getType()->getScalarType();
  // An address stays a number.
  if (opcode == Op::IntToPtr) return b.PartsOf(instruction.getOperand(0));
  if (scalar->isPointerTy() || scalar->isVoidTy()) throw CannotWiden();
  if (auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction)) return WidenCall(b, *call);
  if (opcode == Op::BitCast) return b.Repack(b.PartsOf(instruction.getOperand(0)), scalar, count);
  if (opcode == Op::ExtractElement || opcode == Op::InsertElement || opcode == Op::ShuffleVector)
    return Rearrange(b, instruction);
  const bool divides = instruction.isIntDivRem() && !llvm::isa<llvm::Constant>(instruction.getOperand(1));
  if (divides && scalar->getIntegerBitWidth() > 32) return b.LaneByLane(instruction);
  return ForEachComponent(b, instruction, instruction.operands(), [&](llvm::ArrayRef<Value*> x) {
    if (divides) return Divide(b, opcode, x[0], x[1]);
    if (instruction.isBinaryOp() || instruction.isUnaryOp()) return b.CreateNAryOp(opcode, x);
    if (instruction.isCast()) return b.CreateCast(static_cast<Op::CastOps>(opcode), x[0], b.Wide(scalar));
    if (const auto* comparison = llvm::dyn_cast<llvm::CmpInst>(&instruction))
      return b.CreateCmp(comparison->getPredicate(), x[0], x[1]);
    if (opcode == Op::Freeze) return b.CreateFreeze(x[0]);
    if (opcode != Op::Select) throw CannotWiden();
    return b.CreateSelect(x[0], x[1], x[2]);
  });
}

}  // namespace kcheck::emulator
