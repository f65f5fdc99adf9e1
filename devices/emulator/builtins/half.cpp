// Built-ins on half, which libclc's portable build lacks. Most are the float built-in, rounded.
#include <llvm/ADT/STLExtras.h>

#include "devices/emulator/builtins/body.h"

namespace kcheck::emulator::builtins {
namespace {

// The same built-in with each half replaced: by a wider float, or by its bits.
Value* CallWithoutHalf(Body& b, Kind kind, int bits) {
  Type* const scalar = b.TypeOf({.kind = kind, .bits = bits});
  const auto convert = [&](Value* value, Type* type) {
    if (kind != Kind::kFloat) return b.CreateBitCast(value, type);
    return type->isFPOrFPVectorTy() ? b.CreateFPCast(value, type) : b.CreateSExtOrTrunc(value, type);
  };
  Signature other = b.signature();
  Values args = b.args();
  for (auto [parameter, arg] : llvm::zip(other.parameters, args)) {
    if (!parameter.IsHalf()) continue;
    parameter = parameter.As(kind, bits);
    arg = convert(arg, b.TypeOf(parameter));
  }
  Type* result = b.result();
  if (result->getScalarType()->isHalfTy()) {
    result = result->getWithNewType(scalar);
  } else if (b.name().starts_with("is") || b.name() == "signbit") {
    result = result->getWithNewBitWidth(32);
  }
  Value* value = b.CallBuiltin(other, result, args);
  if (result == b.result()) return value;
  value = convert(value, b.result());
  if (auto* rounding = llvm::dyn_cast<llvm::FPTruncInst>(value))
    rounding->setMetadata(kResultOf,
                          llvm::MDNode::get(b.getContext(), llvm::MDString::get(b.getContext(), b.name())));
  return value;
}

Value* BitsOf(Body& b, Value* half) {
  return b.CreateBitCast(half, half->getType()->getWithNewType(b.getInt16Ty()));
}

Value* SignBit(Body& b, Value* half) { return b.CreateIsNeg(BitsOf(b, half)); }

// The half next to `value`: further from zero where `outward` holds, else nearer.
Value* Neighbour(Body& b, Value* value, Value* outward) {
  Value* bits = BitsOf(b, value);
  Value* step = b.CreateSelect(outward, llvm::ConstantInt::get(bits->getType(), 1),
                               llvm::ConstantInt::getSigned(bits->getType(), -1));
  return b.CreateBitCast(b.CreateAdd(bits, step), value->getType());
}

Value* NextAfter(Body& b, Value* x, Value* y) {
  Value* from = b.CreateSelect(b.createIsFPClass(x, llvm::fcZero), b.CreateCopySign(x, y), x);
  Value* next = Neighbour(b, from, b.CreateXor(b.CreateFCmpOLT(x, y), SignBit(b, from)));
  return b.CreateSelect(b.CreateFCmpUNO(x, y), b.CreateFAdd(x, y),
                        b.CreateSelect(b.CreateFCmpOEQ(x, y), y, next));
}

// `half` is `value` in the board's own rounding, which may be to zero. This gives the nearest.
Value* CorrectToNearest(Body& b, Value* half, Value* value) {
  Type* type = value->getType();
  const auto size = [&](Value* x) {
    return b.CreateUnaryIntrinsic(llvm::Intrinsic::fabs, b.CreateFPExt(x, type));
  };
  Value* outer = Neighbour(b, half, b.getTrue());
  Value* outer_size = b.CreateMinNum(size(outer), llvm::ConstantFP::get(type, 65536.0));  // Infinity's place.
  Value* middle = b.CreateFMul(b.CreateFAdd(size(half), outer_size), llvm::ConstantFP::get(type, 0.5));
  Value* odd = b.CreateTrunc(BitsOf(b, half), type->getWithNewType(b.getInt1Ty()));
  return b.CreateSelect(
      b.CreateSelect(odd, b.CreateFCmpOGE(size(value), middle), b.CreateFCmpOGT(size(value), middle)), outer,
      half);
}

// Float holds every integer within half's range, so only a double needs more.
Value* ConvertToHalf(Body& b) {
  const ParameterType& from = b.parameter(0);
  if (from.IsHalf()) return b.arg(0);
  Type* wide = b.result()->getWithNewType(b.getFloatTy());
  Value* value = from.kind == Kind::kFloat    ? b.arg(0)
                 : from.kind == Kind::kSigned ? b.CreateSIToFP(b.arg(0), wide)
                                              : b.CreateUIToFP(b.arg(0), wide);
  return RoundToHalf(b, value, b.name());
}

}  // namespace

Value* RoundToHalf(Body& b, Value* value, llvm::StringRef name) {
  Value* nearest = b.CreateFPTrunc(value, value->getType()->getWithNewType(b.getHalfTy()));
  if (!name.contains("_rt")) return nearest;
  if (name.ends_with("_rte")) return CorrectToNearest(b, nearest, value);
  // Where the nearest half lies on the wrong side, its neighbour is right.
  Value* back = b.CreateFPExt(nearest, value->getType());
  Value* negative = SignBit(b, nearest);
  Value *above = b.CreateFCmpOGT(back, value), *below = b.CreateFCmpOLT(back, value);
  Value* wrong = name.ends_with("_rtp")   ? below
                 : name.ends_with("_rtn") ? above
                                          : b.CreateSelect(negative, below, above);
  return b.CreateSelect(wrong, Neighbour(b, nearest, b.CreateXor(below, negative)), nearest);
}

Value* LowerHalf(Body& b) {
  const llvm::StringRef name = b.name();
  if (name.starts_with("convert_half")) return ConvertToHalf(b);
  if (name == "nan" && b.result()->getScalarType()->isHalfTy()) return llvm::ConstantFP::getQNaN(b.result());
  const auto& parameters = b.signature().parameters;
  if (llvm::none_of(parameters, [](const ParameterType& p) { return p.IsHalf(); }) ||
      llvm::any_of(parameters, [](const ParameterType& p) { return p.pointer || p.kind == Kind::kOther; })) {
    return nullptr;
  }
  if (name == "nextafter") return NextAfter(b, b.arg(0), b.arg(1));
  if (name == "isnormal") {
    return b.CreateIntCast(b.createIsFPClass(b.arg(0), llvm::fcNormal), b.result(), b.result()->isVectorTy());
  }
  if (llvm::is_contained({"select", "bitselect"}, name)) {
    return CallWithoutHalf(b, Kind::kSigned, 16);
  }
  // Through float, a fused multiply-add would round twice.
  return CallWithoutHalf(b, Kind::kFloat, name == "fma" ? 64 : 32);
}

}  // namespace kcheck::emulator::builtins
