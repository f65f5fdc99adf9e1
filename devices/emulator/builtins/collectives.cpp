// Work-group and sub-group functions: Khronos's, Intel's and Qualcomm's. Each meets the other work-items, and
// Combine does the rest.
#include <llvm/ADT/StringSwitch.h>

#include "devices/emulator/builtins/body.h"

namespace kcheck::emulator::builtins {
namespace {

// Moves a `value` of any type between work-items, 64 bits at a time.
Value* Exchange(Body& b, CollectiveScope scope, Operation operation, Value* value, Value* source) {
  const unsigned bits = value->getType()->getPrimitiveSizeInBits();
  if (!value->getType()->isVectorTy()) return JoinCollective(b, scope, {operation}, value, source);
  Type* pieces = bits % 64 == 0 ? llvm::FixedVectorType::get(b.getInt64Ty(), bits / 64) : value->getType();
  Value* before = b.CreateBitCast(value, pieces);
  Value* after = b.PerLane(pieces, [&](unsigned lane) {
    return JoinCollective(b, scope, {operation}, b.Lane(before, lane), source);
  });
  return b.CreateBitCast(after, value->getType());
}

Value* Shuffle(Body& b, Value* value, Value* source) {
  return Exchange(b, CollectiveScope::kActiveWorkItems, Operation::kShuffle, value, source);
}

Value* Vote(Body& b, CollectiveScope scope, Operation operation, Value* truth) {
  return JoinCollective(b, scope, {operation}, b.CreateZExt(truth, b.getInt32Ty()), b.getInt32(0));
}

void ForbidWideCluster(Body& b, Value* size) {
  Forbid(b, b.CreateICmpUGT(size, b.WorkItem("get_max_sub_group_size")),
         "a cluster that is wider than the sub-group");
}

// `name` is such as "scan_inclusive_add" or "reduce_logical_and".
Value* Arithmetic(Body& b, CollectiveScope scope, llvm::StringRef name) {
  const std::optional<Operation> operation =
      llvm::StringSwitch<std::optional<Operation>>(name.rsplit('_').second)
          .Case("add", Operation::kAdd)
          .Case("mul", Operation::kMultiply)
          .Case("min", Operation::kMin)
          .Case("max", Operation::kMax)
          .Case("and", Operation::kAnd)
          .Case("or", Operation::kOr)
          .Case("xor", Operation::kXor)
          .Default(std::nullopt);
  if (!operation) return nullptr;
  const Extent extent = name.starts_with("clustered_")        ? Extent::kCluster
                        : name.starts_with("scan_inclusive_") ? Extent::kInclusive
                        : name.starts_with("scan_exclusive_") ? Extent::kExclusive
                                                              : Extent::kAll;
  if (extent == Extent::kCluster) ForbidWideCluster(b, b.arg(1));
  const bool logical = name.contains("_logical_");
  const auto truth = [&](Value* value) {
    return logical ? b.CreateZExt(b.CreateIsNotNull(value), b.result()) : value;
  };
  const Collective how{*operation, extent, b.parameter(0).kind, static_cast<uint8_t>(b.parameter(0).bits)};
  return truth(JoinCollective(b, scope, how, truth(b.arg(0)), b.size() > 1 ? b.arg(1) : b.getInt32(0)));
}

// The first `count` lanes' bits. A ballot is 128 bits.
Value* LowBits(Body& b, Value* count) {
  Value* all = llvm::Constant::getAllOnesValue(b.getInt128Ty());
  return b.CreateSelect(b.CreateICmpUGE(count, b.getInt32(128)), all,
                        b.CreateNot(b.CreateShl(all, b.CreateZExt(count, b.getInt128Ty()))));
}

// `name` is such as "eq_mask".
Value* RelativeMask(Body& b, llvm::StringRef name) {
  Value* id = b.WorkItem("get_sub_group_local_id");
  Value* below = LowBits(b, id);
  Value* through = LowBits(b, b.CreateAdd(id, b.getInt32(1)));
  Value* all = LowBits(b, b.WorkItem("get_sub_group_size"));
  Value* mask = name == "lt_mask"   ? below
                : name == "le_mask" ? through
                : name == "eq_mask" ? b.CreateXor(through, below)
                                    : b.CreateXor(all, name == "ge_mask" ? below : through);
  return b.CreateBitCast(mask, b.result());
}

// The functions that read a ballot.
Value* ReadBallot(Body& b, llvm::StringRef name) {
  Value* votes = b.CreateBitCast(b.arg(0), b.getInt128Ty());
  Value* id = b.WorkItem("get_sub_group_local_id");
  if (name == "inverse_ballot")
    RequireAgreement(b, CollectiveScope::kActiveWorkItems,
                     {b.Lane(b.arg(0), 0), b.Lane(b.arg(0), 1), b.Lane(b.arg(0), 2), b.Lane(b.arg(0), 3)});
  if (name == "inverse_ballot" || name == "ballot_bit_extract") {
    Value* index = b.CreateAnd(b.size() > 1 ? b.arg(1) : id, 127);
    return b.CreateAnd(b.CreateTrunc(b.CreateLShr(votes, b.CreateZExt(index, b.getInt128Ty())), b.result()),
                       1);
  }
  Value* count = name == "ballot_exclusive_scan"   ? id
                 : name == "ballot_inclusive_scan" ? b.CreateAdd(id, b.getInt32(1))
                                                   : b.WorkItem("get_max_sub_group_size");
  votes = b.CreateAnd(votes, LowBits(b, count));
  const auto zeros = [&](llvm::Intrinsic::ID end) {
    return Doubted(b, b.CreateTrunc(b.CreateBinaryIntrinsic(end, votes, b.getFalse()), b.result()),
                   b.CreateIsNull(votes), "a search in a ballot with no bit set");
  };
  if (name == "ballot_find_lsb") return zeros(llvm::Intrinsic::cttz);
  if (name == "ballot_find_msb") return b.CreateSub(b.getInt32(127), zeros(llvm::Intrinsic::ctlz));
  return b.CreateTrunc(b.CreateUnaryIntrinsic(llvm::Intrinsic::ctpop, votes), b.result());
}

// Intel's form slides over two sub-groups' worth of values: the first argument's, then the second's.
Value* ShuffleAcrossTwo(Body& b, bool up) {
  Value* width = b.WorkItem("get_max_sub_group_size");
  Value* id = b.WorkItem("get_sub_group_local_id");
  Value* index = up ? b.CreateSub(b.CreateAdd(id, width), b.arg(2)) : b.CreateAdd(id, b.arg(2));
  Value* first = Shuffle(b, b.arg(0), index);
  return b.CreateSelect(b.CreateICmpULT(index, width), first,
                        Shuffle(b, b.arg(1), b.CreateSub(index, width)));
}

// Qualcomm's form takes a width (0 for the whole sub-group), and a value for a source that is beyond it or
// absent.
Value* QualcommShuffleXor(Body& b) {
  Value* source = b.CreateXor(b.WorkItem("get_sub_group_local_id"), b.arg(1));
  Value* width = b.CreateSelect(b.CreateIsNull(b.arg(2)), b.WorkItem("get_max_sub_group_size"), b.arg(2));
  Value* votes = JoinCollective(b, CollectiveScope::kActiveWorkItems, {Operation::kBallot}, b.getInt64(1),
                                b.getInt32(0));
  Value* more = JoinCollective(b, CollectiveScope::kActiveWorkItems, {Operation::kBallot}, b.getInt64(1),
                               b.getInt32(64));
  votes = b.CreateSelect(b.CreateICmpULT(source, b.getInt32(64)), votes, more);
  Value* came = b.CreateTrunc(b.CreateLShr(votes, b.CreateZExt(b.CreateAnd(source, 63), b.getInt64Ty())),
                              b.getInt1Ty());
  return b.CreateSelect(b.CreateAnd(came, b.CreateICmpULT(b.arg(1), width)), Shuffle(b, b.arg(0), source),
                        b.arg(3));
}

Value* Permutation(Body& b, llvm::StringRef name) {
  if (name == "shuffle") return Shuffle(b, b.arg(0), b.arg(1));
  if (b.size() == 3 && name.starts_with("shuffle_")) return ShuffleAcrossTwo(b, name == "shuffle_up");
  Value* id = b.WorkItem("get_sub_group_local_id");
  if (name == "shuffle_xor") return Shuffle(b, b.arg(0), b.CreateXor(id, b.arg(1)));
  if (name == "shuffle_up") return Shuffle(b, b.arg(0), b.CreateSub(id, b.arg(1)));
  if (name == "shuffle_down") return Shuffle(b, b.arg(0), b.CreateAdd(id, b.arg(1)));
  // A rotation, within clusters whose size is a power of two.
  RequireAgreement(b, CollectiveScope::kActiveWorkItems, b.arg(1));
  if (b.size() == 3) {
    ForbidWideCluster(b, b.arg(2));
    Forbid(b, b.CreateICmpNE(b.CreateUnaryIntrinsic(llvm::Intrinsic::ctpop, b.arg(2)), b.getInt32(1)),
           "a cluster whose size is no power of two");
  }
  Value* mask = b.CreateSub(b.size() == 3 ? b.arg(2) : b.WorkItem("get_max_sub_group_size"), b.getInt32(1));
  return Shuffle(
      b, b.arg(0),
      b.CreateOr(b.CreateAnd(id, b.CreateNot(mask)), b.CreateAnd(b.CreateAdd(id, b.arg(1)), mask)));
}

// Those of the sub-group functions that only some of its work-items may call.
Value* NonUniform(Body& b, llvm::StringRef name) {
  constexpr CollectiveScope kActive = CollectiveScope::kActiveWorkItems;
  const auto first = [&](Value* value) {
    return Exchange(b, kActive, Operation::kFirst, value, b.getInt32(0));
  };
  if (name == "broadcast_first") return first(b.arg(0));
  if (name == "elect") {
    Value* id = b.WorkItem("get_sub_group_local_id");
    return b.CreateZExt(b.CreateICmpEQ(id, first(id)), b.result());
  }
  if (name == "non_uniform_all_equal") {
    const auto equal = b.parameter(0).kind == Kind::kFloat ? llvm::CmpInst::FCMP_OEQ : llvm::CmpInst::ICMP_EQ;
    return Vote(b, kActive, Operation::kAnd, b.CreateCmp(equal, b.arg(0), first(b.arg(0))));
  }
  if (name == "ballot") {
    Value* vote = b.CreateZExt(b.CreateIsNotNull(b.arg(0)), b.getInt64Ty());
    Value* words = b.PerLane(llvm::FixedVectorType::get(b.getInt64Ty(), 2), [&](unsigned word) {
      return JoinCollective(b, kActive, {Operation::kBallot}, vote, b.getInt32(64 * word));
    });
    return b.CreateBitCast(words, b.result());
  }
  if (name.contains("ballot")) return ReadBallot(b, name);
  if (name.starts_with("shuffle") || name.ends_with("rotate")) return Permutation(b, name);
  return nullptr;
}

// The functions that work-groups and sub-groups have in common.
Value* Common(Body& b, CollectiveScope scope, llvm::StringRef name) {
  if (name == "all" || name == "any") {
    return Vote(b, scope, name == "all" ? Operation::kAnd : Operation::kOr, b.CreateIsNotNull(b.arg(0)));
  }
  if (name == "broadcast") {
    const Values args = b.args();
    return Exchange(b, scope, Operation::kBroadcast, args[0],
                    LinearLocalId(b, llvm::ArrayRef(args).drop_front()));
  }
  return name.contains("reduce_") || name.starts_with("scan_") ? Arithmetic(b, scope, name) : nullptr;
}

}  // namespace

Value* LinearLocalId(Body& b, llvm::ArrayRef<Value*> ids) {
  Value* linear = ids.back();
  for (unsigned dimension = ids.size() - 1; dimension-- > 0;) {
    linear = b.CreateAdd(b.CreateMul(linear, b.WorkItem("get_local_size", dimension)), ids[dimension]);
  }
  return linear;
}

Value* JoinCollective(Body& b, CollectiveScope scope, Collective collective, Value* value, Value* operand) {
  Type* bits = b.getIntNTy(value->getType()->getPrimitiveSizeInBits());
  Type* word = bits->getIntegerBitWidth() > 32 ? b.getInt64Ty() : b.getInt32Ty();
  const bool uniform = collective.extent == Extent::kAll && collective.operation != Operation::kShuffle;
  llvm::CallInst* result = b.Call(
      "__kcheck_collective." + llvm::Twine(word->getIntegerBitWidth()), word,
      {b.getInt32(static_cast<uint32_t>(scope)), b.getInt1(uniform), b.getInt32(collective.Pack()),
       b.CreateZExt(b.CreateBitCast(value, bits), word), b.CreateZExtOrTrunc(operand, b.getInt32Ty())});
  result->setConvergent();
  return b.CreateBitCast(b.CreateTrunc(result, bits), value->getType());
}

void RequireAgreement(Body& b, CollectiveScope scope, llvm::ArrayRef<Value*> arguments) {
  constexpr uint32_t kMixer = 0x9E3779B1;
  Value* hash = b.getInt32(0);
  for (Value* argument : arguments) {
    if (argument->getType()->isPointerTy()) argument = b.CreatePtrToInt(argument, b.getInt32Ty());
    hash = b.CreateAdd(b.CreateMul(hash, b.getInt32(kMixer)), b.CreateZExtOrTrunc(argument, b.getInt32Ty()));
  }
  JoinCollective(b, scope, {Operation::kAgree}, b.getInt32(0), hash);
}

Value* LowerCollective(Body& b) {
  llvm::StringRef name = b.name();
  if (name == "qcom_sub_group_shuffle_xor") return QualcommShuffleXor(b);
  if (name.consume_front("get_sub_group_")) return name.ends_with("_mask") ? RelativeMask(b, name) : nullptr;
  if (name.consume_front("work_group_")) return Common(b, CollectiveScope::kWorkGroup, name);
  name.consume_front("intel_");
  if (!name.consume_front("sub_group_")) return nullptr;
  if (Value* value = NonUniform(b, name)) return value;
  const bool uniform = !name.consume_front("non_uniform_") && !name.starts_with("clustered_");
  return Common(b, uniform ? CollectiveScope::kSubGroup : CollectiveScope::kActiveWorkItems, name);
}

}  // namespace kcheck::emulator::builtins
