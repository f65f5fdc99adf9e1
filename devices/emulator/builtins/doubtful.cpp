// Built-ins whose result OpenCL leaves to the compiler for some arguments.
#include <cmath>

#include "devices/emulator/builtins/body.h"

namespace kcheck::emulator {
namespace builtins {
namespace {

// It saturates, as GPUs mostly do.
Value* ConvertToInteger(Body& b) {
  const auto [type, mode] = b.name().drop_front(std::string_view("convert_").size()).split('_');
  const llvm::Intrinsic::ID rounding = mode == "rte"   ? llvm::Intrinsic::roundeven
                                       : mode == "rtp" ? llvm::Intrinsic::ceil
                                       : mode == "rtn" ? llvm::Intrinsic::floor
                                                       : llvm::Intrinsic::not_intrinsic;
  Value* value = b.arg(0);
  if (b.parameter(0).IsHalf()) value = b.CreateFPExt(value, value->getType()->getWithNewType(b.getFloatTy()));
  if (rounding != llvm::Intrinsic::not_intrinsic) value = b.CreateUnaryIntrinsic(rounding, value);
  const bool is_signed = !type.starts_with("u");
  return Doubted(
      b,
      b.CreateIntrinsic(b.result(), is_signed ? llvm::Intrinsic::fptosi_sat : llvm::Intrinsic::fptoui_sat,
                        {value}),
      IsOutOfRange(b, value, b.result()->getScalarSizeInBits(), is_signed), kConversionOutOfRange);
}

// It takes the low 24 bits of its factors.
Value* Multiply24(Body& b) {
  const auto low = [&](Value* factor) {
    Value* raised = b.CreateShl(factor, 8);
    return b.parameter(0).kind == Kind::kSigned ? b.CreateAShr(raised, 8) : b.CreateLShr(raised, 8);
  };
  Value *left = low(b.arg(0)), *right = low(b.arg(1));
  Value* product = b.CreateMul(left, right);
  return Doubted(b, b.size() == 3 ? b.CreateAdd(product, b.arg(2)) : product,
                 b.CreateOr(b.CreateICmpNE(left, b.arg(0)), b.CreateICmpNE(right, b.arg(1))),
                 b.name().str() + " beyond 24 bits");
}

Value* Clamp(Body& b) {
  const ParameterType& type = b.parameter(0);
  const auto bound = [&](size_t index) {
    return b.PerLane(b.result(), [&](unsigned lane) { return b.Lane(b.arg(index), lane); });
  };
  Value *least = bound(1), *most = bound(2);
  const bool is_float = type.kind == Kind::kFloat;
  Value* raised = b.CallBuiltin({is_float ? "fmax" : "max", {type, type}}, b.result(), {b.arg(0), least});
  Value* clamped = b.CallBuiltin({is_float ? "fmin" : "min", {type, type}}, b.result(), {raised, most});
  const auto above = is_float                     ? llvm::CmpInst::FCMP_OGT
                     : type.kind == Kind::kSigned ? llvm::CmpInst::ICMP_SGT
                                                  : llvm::CmpInst::ICMP_UGT;
  return Doubted(b, clamped, b.CreateCmp(above, least, most), "a clamp whose least is above its most");
}

}  // namespace

Value* Doubted(Body& b, Value* value, Value* lanes, llvm::StringRef reason) {
  std::string symbol = kDoubt;
  llvm::raw_string_ostream(symbol) << '.' << *value->getType() << '.' << *lanes->getType();
  llvm::CallInst* call = b.Call(symbol, value->getType(), {value, lanes});
  call->setMetadata(kDoubt, llvm::MDNode::get(b.getContext(), llvm::MDString::get(b.getContext(), reason)));
  return call;
}

void Forbid(Body& b, Value* condition, llvm::StringRef reason) {
  b.Call(kMisuse, b.getVoidTy(), condition)
      ->setMetadata(kMisuse, llvm::MDNode::get(b.getContext(), llvm::MDString::get(b.getContext(), reason)));
}

Value* LowerDoubtful(Body& b) {
  if (b.name() == "clamp") return Clamp(b);
  if (b.name() == "mul24" || b.name() == "mad24") return Multiply24(b);
  const bool to_integer = b.name().starts_with("convert_") && b.size() == 1 &&
                          b.parameter(0).kind == Kind::kFloat && b.result()->isIntOrIntVectorTy();
  return to_integer && !b.name().contains("_sat") ? ConvertToInteger(b) : nullptr;
}

}  // namespace builtins

llvm::Value* IsOutOfRange(llvm::IRBuilderBase& builder, llvm::Value* value, unsigned bits, bool is_signed) {
  if (value->getType()->getScalarType()->isHalfTy())
    value = builder.CreateFPExt(value, value->getType()->getWithNewType(builder.getFloatTy()));
  const auto number = [&](double bound) { return llvm::ConstantFP::get(value->getType(), bound); };
  const double end = std::ldexp(1, static_cast<int>(bits) - (is_signed ? 1 : 0)),
               least = is_signed ? -end : 0;
  // In a float, the least of a wide type less 1 rounds back to it.
  llvm::Value* too_low = builder.CreateAnd(builder.CreateFCmpOLE(value, number(least - 1)),
                                           builder.CreateFCmpOLT(value, number(least)));
  return builder.CreateOr(too_low, builder.CreateFCmpUGE(value, number(end)));
}

}  // namespace kcheck::emulator
