// Maths built-ins that call the host's libm. Unlike libclc's, these keep denormals, serve every type, and
// leave the JIT one call to compile for each lane.
#include <llvm/ADT/STLExtras.h>

#include "devices/emulator/builtins/body.h"
#include "devices/emulator/builtins/host_maths.h"

namespace kcheck::emulator::builtins {
namespace {

// A built-in with two results is two built-ins with one each.
struct ResultPair {
  llvm::StringRef name;
  const char* returned;
  const char* stored;
};

constexpr ResultPair kResultPairs[] = {
    {"sincos", "sin", "cos"},
    {"fract", "__fraction", "floor"},
    {"modf", "__signed_fraction", "trunc"},
    {"frexp", "__significand", "__exponent"},
    {"lgamma_r", "lgamma", "__gamma_sign"},
    {"remquo", "remainder", "__quotient"},
};

Value* CallBoth(Body& b, const ResultPair& pair) {
  std::vector<ParameterType> parameters = b.signature().parameters;
  Values args = b.args();
  Value* address = args.pop_back_val();
  Type* stored = b.TypeOf(parameters.back());
  parameters.pop_back();
  b.CreateStore(b.CallBuiltin({pair.stored, parameters}, stored, args), address);
  return b.CallBuiltin({pair.returned, parameters}, b.result(), args);
}

Value* CallLibm(Body& b, llvm::StringRef symbol) {
  Type* scalar = b.result()->getScalarType();
  return b.PerLane(b.result(), [&](unsigned lane) {
    Values args;
    for (Value* arg : b.args()) {
      Value* x = b.Lane(arg, lane);
      args.push_back(x->getType()->isIntegerTy() ? b.CreateSIToFP(x, b.getDoubleTy())
                                                 : b.CreateFPExt(x, b.getDoubleTy()));
    }
    Value* call = b.CallPure(symbol, b.getDoubleTy(), args);
    return scalar->isIntegerTy() ? b.CreateFPToSI(call, scalar) : b.CreateFPTrunc(call, scalar);
  });
}

// The fraction of a tiny negative number rounds to 1, which fract must not give.
Value* KeepBelowOne(Body& b, Value* value) {
  llvm::APFloat limit = llvm::APFloat::getOne(b.result()->getScalarType()->getFltSemantics());
  limit.next(/*nextDown=*/true);
  Value* below_one = llvm::ConstantFP::get(b.result(), limit);
  return b.CreateSelect(b.CreateFCmpOGT(value, below_one), below_one, value);
}

}  // namespace

Value* LowerMaths(Body& b) {
  if (b.size() == 0 || b.parameter(0).kind != Kind::kFloat) return nullptr;
  llvm::StringRef name = b.name();
  for (const ResultPair& pair : kResultPairs) {
    if (name == pair.name && b.signature().parameters.back().pointer) return CallBoth(b, pair);
  }
  // Full precision is within what these allow.
  if (name.consume_front("native_") || name.consume_front("half_")) {
    if (name == "divide") return b.CreateFDiv(b.arg(0), b.arg(1));
    if (name == "recip") return b.CreateFDiv(llvm::ConstantFP::get(b.result(), 1.0), b.arg(0));
    Value* value = b.CallBuiltin({name.str(), b.signature().parameters}, b.result(), b.args());
    if (!llvm::is_contained({"half_sin", "half_cos", "half_tan"}, b.name())) return value;
    Value* size = b.CreateUnaryIntrinsic(llvm::Intrinsic::fabs, b.arg(0));
    return Doubted(b, value, b.CreateFCmpOGT(size, llvm::ConstantFP::get(b.result(), 65536.0)),
                   b.name().str() + " beyond 65,536");
  }
  const std::string symbol = std::string(kHostMathsPrefix) + name.str();
  if (llvm::none_of(HostMaths(), [&](const HostFunction& host) { return host.name == symbol; }))
    return nullptr;
  Value* value = CallLibm(b, symbol);
  return name == "__fraction" ? KeepBelowOne(b, value) : value;
}

}  // namespace kcheck::emulator::builtins
