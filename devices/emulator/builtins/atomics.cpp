// Atomic functions: OpenCL 1's atomic_* and atom_*, and those after C11. Each becomes one LLVM atomic
// instruction.
#include <llvm/ADT/StringSwitch.h>
#include <llvm/IR/InstIterator.h>

#include "devices/emulator/builtins/body.h"

namespace kcheck::emulator::builtins {
namespace {

using llvm::AtomicOrdering;
using llvm::AtomicRMWInst;

AtomicRMWInst::BinOp Instruction(llvm::StringRef name, Kind kind) {
  const auto by_kind = [&](auto for_signed, auto for_unsigned, auto for_float) {
    return kind == Kind::kSigned ? for_signed : kind == Kind::kUnsigned ? for_unsigned : for_float;
  };
  using I = AtomicRMWInst;
  return llvm::StringSwitch<I::BinOp>(name)
      .Cases({"add", "inc"}, by_kind(I::Add, I::Add, I::FAdd))
      .Cases({"sub", "dec"}, by_kind(I::Sub, I::Sub, I::FSub))
      .Cases({"xchg", "exchange"}, I::Xchg)
      .Case("min", by_kind(I::Min, I::UMin, I::FMin))
      .Case("max", by_kind(I::Max, I::UMax, I::FMax))
      .Case("and", I::And)
      .Case("or", I::Or)
      .Case("xor", I::Xor)
      .Default(I::BAD_BINOP);
}

struct Manner {
  AtomicOrdering order;
  llvm::SyncScope::ID scope = llvm::SyncScope::System;
};

// C11's compare-and-exchange: on a mismatch, and only then, the value found is written to `expected`.
Value* CompareExchange(Body& b, Manner manner) {
  const auto [order, scope] = manner;
  Type* bits = b.getIntNTy(b.parameter(0).bits);
  Value* pair = b.CreateAtomicCmpXchg(b.arg(0), b.CreateLoad(bits, b.arg(1)), b.CreateBitCast(b.arg(2), bits),
                                      {}, order, order, scope);
  Value* swapped = b.CreateExtractValue(pair, 1);
  return b.Choose(
      swapped, [&] { return b.getTrue(); },
      [&] {
        b.CreateStore(b.CreateExtractValue(pair, 0), b.arg(1));
        return b.getFalse();
      });
}

Value* Perform(Body& b, llvm::StringRef name, Manner manner) {
  const auto [order, scope] = manner;
  Value* address = b.arg(0);
  if (name == "load") {
    llvm::LoadInst* load = b.CreateLoad(b.result(), address);
    load->setAtomic(order, scope);
    return load;
  }
  if (name == "store" || name == "flag_clear") {
    llvm::StoreInst* store = b.CreateStore(name == "store" ? b.arg(1) : b.getInt32(0), address);
    store->setAtomic(order, scope);
    return store;
  }
  if (name == "flag_test_and_set") {
    return b.CreateIsNotNull(
        b.CreateAtomicRMW(AtomicRMWInst::Xchg, address, b.getInt32(1), {}, order, scope));
  }
  if (name == "cmpxchg") {
    return b.CreateExtractValue(b.CreateAtomicCmpXchg(address, b.arg(1), b.arg(2), {}, order, order, scope),
                                0);
  }
  if (name.starts_with("compare_exchange_")) return CompareExchange(b, manner);
  Value* operand = b.size() > 1 ? b.arg(1) : llvm::ConstantInt::get(b.result(), 1);
  return b.CreateAtomicRMW(Instruction(name, b.parameter(0).kind), address, operand, {}, order, scope);
}

// Null where the function has no parameter of that type.
Value* ArgumentOfType(Body& b, std::string_view spelling) {
  const auto& parameters = b.signature().parameters;
  const auto found = std::ranges::find(parameters, spelling, &ParameterType::spelling);
  return found != parameters.end() ? b.arg(found - parameters.begin()) : nullptr;
}

// An instruction's order and scope are constants, so there is one for each kind, of which inlining leaves
// one. A sequentially consistent one is right for any order but relaxed.
Value* PerformExplicit(Body& b, llvm::StringRef name) {
  const auto in_scope = [&](llvm::SyncScope::ID scope) {
    return b.Choose(
        b.CreateIsNull(ArgumentOfType(b, "memory_order")),
        [&] {
          return Perform(b, name, {AtomicOrdering::Monotonic, scope});
        },
        [&] {
          return Perform(b, name, {AtomicOrdering::SequentiallyConsistent, scope});
        });
  };
  if (const bool loads = name == "load"; loads || name == "store" || name == "flag_clear") {
    Value* order = ArgumentOfType(b, "memory_order");
    Forbid(
        b,
        b.CreateOr(b.CreateICmpEQ(order, b.getInt32(kAcquireReleaseOrder)),
                   b.CreateICmpEQ(order, b.getInt32(loads ? kReleaseOrder : kAcquireOrder))),
        loads ? "an atomic load with an order that releases" : "an atomic store with an order that acquires");
  }
  Value* scope = ArgumentOfType(b, "memory_scope");
  if (scope == nullptr) return in_scope(llvm::SyncScope::System);
  return b.Choose(
      b.CreateOr(b.CreateICmpEQ(scope, b.getInt32(kDeviceScope)),
                 b.CreateICmpEQ(scope, b.getInt32(kAllDevicesScope))),
      [&] { return in_scope(llvm::SyncScope::System); },
      [&] {
        return b.Choose(
            b.CreateICmpEQ(scope, b.getInt32(kWorkGroupScope)),
            [&] { return in_scope(llvm::SyncScope::SingleThread); },
            [&] { return in_scope(b.getContext().getOrInsertSyncScopeID(kSubGroupScope)); });
      });
}

void MarkRelaxed(llvm::Function& body) {
  for (llvm::Instruction& atomic : llvm::instructions(body)) {
    const auto* load = llvm::dyn_cast<llvm::LoadInst>(&atomic);
    const auto* update = llvm::dyn_cast<AtomicRMWInst>(&atomic);
    if ((load != nullptr && load->getOrdering() == AtomicOrdering::Monotonic) ||
        (update != nullptr && update->getOrdering() == AtomicOrdering::Monotonic))
      atomic.setMetadata(kRelaxed, llvm::MDNode::get(body.getContext(), {}));
  }
}

}  // namespace

Value* LowerAtomic(Body& b) {
  llvm::StringRef name = b.name();
  if (!name.consume_front("atomic_") && !name.consume_front("atom_")) return nullptr;
  if (b.size() == 0 || !b.parameter(0).pointer) return nullptr;
  if (name == "init") return b.CreateStore(b.arg(1), b.arg(0));
  name.consume_front("fetch_");
  const bool is_explicit = name.consume_back("_explicit");
  if (Instruction(name, b.parameter(0).kind) == AtomicRMWInst::BAD_BINOP &&
      !llvm::is_contained({"load", "store", "flag_clear", "flag_test_and_set", "cmpxchg",
                           "compare_exchange_weak", "compare_exchange_strong"},
                          name)) {
    return nullptr;
  }
  if (is_explicit) {
    Value* result = PerformExplicit(b, name);
    MarkRelaxed(*b.GetInsertBlock()->getParent());
    return result;
  }
  const bool is_c11 = b.parameter(0).spelling.find("_Atomic") != std::string::npos;
  return Perform(b, name, {is_c11 ? AtomicOrdering::SequentiallyConsistent : AtomicOrdering::Monotonic});
}

}  // namespace kcheck::emulator::builtins
