// Integer dot products (Khronos's, Arm's and Qualcomm's) and the extended bit operations.
#include <llvm/ADT/STLExtras.h>

#include "devices/emulator/builtins/body.h"

namespace kcheck::emulator::builtins {
namespace {

// The sum of products, plus the third argument if there is one. 64 bits hold any of them exactly.
Value* DotProduct(Body& b) {
  const llvm::StringRef name = b.name();
  // Of operands packed into a uint. "su" is signed by unsigned.
  const llvm::StringRef signs = name == "qcom_dot8_acc"    ? "su"
                                : name == "qcom_udot8_acc" ? "uu"
                                                           : name.split("4x8packed_").second;
  bool any_signed = false;
  const auto operand = [&](size_t index) {
    Value* value = b.arg(index);
    if (!signs.empty()) value = b.CreateBitCast(value, llvm::FixedVectorType::get(b.getInt8Ty(), 4));
    const bool is_signed = signs.empty() ? b.parameter(index).kind == Kind::kSigned : signs[index] == 's';
    any_signed |= is_signed;
    return b.CreateIntCast(value, value->getType()->getWithNewBitWidth(64), is_signed);
  };
  Value* left = operand(0);
  Value* sum = b.CreateAddReduce(b.CreateMul(left, operand(1)));
  if (b.size() == 3) sum = b.CreateAdd(sum, b.CreateIntCast(b.arg(2), sum->getType(), any_signed));
  if (name.contains("_sat") || name.starts_with("qcom_")) {
    sum =
        b.CreateBinaryIntrinsic(llvm::Intrinsic::smin, sum, b.getInt64(any_signed ? INT32_MAX : UINT32_MAX));
    sum = b.CreateBinaryIntrinsic(llvm::Intrinsic::smax, sum, b.getInt64(int64_t{INT32_MIN}));
  }
  return b.CreateTrunc(sum, b.result());
}

// The last two arguments are the field's offset and length.
Value* BitField(Body& b) {
  Type* type = b.result();
  const auto spread = [&](Value* scalar) {
    Value* lane = b.CreateZExtOrTrunc(scalar, type->getScalarType());
    return type->isVectorTy() ? b.CreateVectorSplat(LaneCount(type), lane) : lane;
  };
  Value *offset = spread(b.arg(b.size() - 2)), *count = spread(b.arg(b.size() - 1));
  Value* spare = b.CreateSub(llvm::ConstantInt::get(type, type->getScalarSizeInBits()), count);
  Value* empty = b.CreateIsNull(b.arg(b.size() - 1));  // A shift by the whole width has no value.
  if (b.name() == "bitfield_insert") {
    Value* mask = b.CreateShl(b.CreateLShr(llvm::Constant::getAllOnesValue(type), spare), offset);
    Value* merged = b.CreateOr(b.CreateAnd(b.arg(0), b.CreateNot(mask)),
                               b.CreateAnd(b.CreateShl(b.arg(1), offset), mask));
    return b.CreateSelect(empty, b.arg(0), merged);
  }
  Value* top = b.CreateShl(b.arg(0), b.CreateSub(spare, offset));
  return b.CreateSelect(empty, llvm::Constant::getNullValue(type),
                        b.name().ends_with("_signed") ? b.CreateAShr(top, spare) : b.CreateLShr(top, spare));
}

}  // namespace

Value* LowerInteger(Body& b) {
  const llvm::StringRef name = b.name();
  if (name.starts_with("arm_dot") || name.starts_with("dot_acc_sat") || name.starts_with("dot_4x8packed_") ||
      name == "qcom_dot8_acc" || name == "qcom_udot8_acc" ||
      (name == "dot" && b.parameter(0).kind != Kind::kFloat)) {
    return DotProduct(b);
  }
  if (name.starts_with("bitfield_")) {
    const auto wide = [&](size_t from_end) {
      return b.CreateZExt(b.arg(b.size() - from_end), b.getInt64Ty());
    };
    Value* is_past = b.CreateICmpUGT(b.CreateAdd(wide(2), wide(1)), b.getInt64(b.parameter(0).bits));
    return Doubted(b, b.CreateFreeze(BitField(b)),
                   b.PerLane(b.result()->getWithNewType(b.getInt1Ty()), [&](unsigned) { return is_past; }),
                   "a bit field past its type's width");
  }
  if (name == "bit_reverse") return b.CreateUnaryIntrinsic(llvm::Intrinsic::bitreverse, b.arg(0));
  return nullptr;
}

}  // namespace kcheck::emulator::builtins
