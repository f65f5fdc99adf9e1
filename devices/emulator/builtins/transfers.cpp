// Built-ins that move data: vload and vstore, shuffles, Intel's block reads and writes, and asynchronous
// copies.
#include "devices/emulator/builtins/body.h"

namespace kcheck::emulator::builtins {
namespace {

Value* VectorLoadOrStore(Body& b, bool store) {
  Type* value_type = store ? b.arg(0)->getType() : b.result();
  const bool as_half = b.name().contains("_half");
  Type* stored_type = as_half ? value_type->getWithNewType(b.getHalfTy()) : value_type;
  const bool aligned = b.name().contains("a_half");
  const unsigned stride = aligned ? llvm::bit_ceil(LaneCount(value_type)) : LaneCount(value_type);
  const llvm::Align alignment(stored_type->getScalarSizeInBits() / 8 * (aligned ? stride : 1));
  Value* offset = b.arg(b.size() - 2);
  Value* address = b.CreateGEP(stored_type->getScalarType(), b.arg(b.size() - 1),
                               b.CreateMul(offset, llvm::ConstantInt::get(offset->getType(), stride)));
  if (store)
    return b.CreateAlignedStore(as_half ? RoundToHalf(b, b.arg(0), b.name()) : b.arg(0), address, alignment);
  Value* value = b.CreateAlignedLoad(stored_type, address, alignment);
  return as_half ? b.CreateFPExt(value, value_type) : value;
}

// libclc's shuffle2 branches, which would lose track of which lanes are set.
Value* ShuffleLanes(Body& b) {
  const unsigned lanes = LaneCount(b.arg(0)->getType());
  return b.PerLane(b.result(), [&](unsigned lane) {
    Value* index = b.Lane(b.arg(b.size() - 1), lane);
    const auto from = [&](size_t source) {
      return b.CreateExtractElement(b.arg(source), b.CreateAnd(index, lanes - 1));
    };
    Value* first = from(0);
    return b.size() == 2 ? first : b.CreateSelect(b.CreateIsNull(b.CreateAnd(index, lanes)), first, from(1));
  });
}

// The sub-group's work-items take consecutive elements, once for each lane of the vector.
Value* BlockReadOrWrite(Body& b, bool write) {
  Type* type = write ? b.arg(1)->getType() : b.result();
  RequireAgreement(b, CollectiveScope::kSubGroup, b.arg(0));
  Value* id = b.WorkItem("get_sub_group_local_id");
  Value* width = b.WorkItem("get_max_sub_group_size");
  Forbid(b, b.CreateICmpNE(b.WorkItem("get_sub_group_size"), width), "a block access by a partial sub-group");
  Forbid(b, b.CreateIsNotNull(b.CreateAnd(b.CreatePtrToInt(b.arg(0), b.getInt32Ty()), write ? 15 : 3)),
         write ? "a block write at an address that is no multiple of 16"
               : "a block read at an address that is no multiple of 4");
  const auto address = [&](unsigned lane) {
    return b.CreateGEP(type->getScalarType(), b.arg(0),
                       b.CreateAdd(id, b.CreateMul(width, b.getInt32(lane))));
  };
  if (!write)
    return b.PerLane(type, [&](unsigned lane) { return b.CreateLoad(type->getScalarType(), address(lane)); });
  Value* last = nullptr;
  for (unsigned lane = 0; lane < LaneCount(type); ++lane)
    last = b.CreateStore(b.Lane(b.arg(1), lane), address(lane));
  return last;
}

// It is made at once, and the work-items share its elements.
Value* AsyncCopy(Body& b, bool strided) {
  ParameterType element = b.parameter(0);
  if (element.lanes == 3) element.lanes = 4;
  Type* type = b.TypeOf(element);
  Value* count = b.arg(2);
  RequireAgreement(b, CollectiveScope::kWorkGroup, llvm::ArrayRef(b.args()).drop_back());
  Value* event = b.Call("__kcheck_copy", b.result(), b.arg(b.size() - 1));
  Values ids;
  Value* items = llvm::ConstantInt::get(b.SizeType(), 1);
  for (unsigned dimension = 0; dimension < 3; ++dimension) {
    ids.push_back(b.WorkItem("get_local_id", dimension));
    items = b.CreateMul(items, b.WorkItem("get_local_size", dimension));
  }
  b.Loop(LinearLocalId(b, ids), count, items, [&](Value* index) {
    const auto address = [&](size_t side) {
      const bool global = b.parameter(side).spelling.find("AS1") != std::string::npos;
      return b.CreateGEP(type, b.arg(side), strided && global ? b.CreateMul(index, b.arg(3)) : index);
    };
    Value* value = b.CreateLoad(type, address(1));
    b.CreateStore(value, address(0));
  });
  b.Call("__kcheck_copied", b.getVoidTy(), {});
  return event;
}

Value* AwaitEvents(Body& b) {
  Type* event = llvm::TargetExtType::get(b.getContext(), "spirv.Event");
  b.Loop(b.getInt32(0), b.arg(0), b.getInt32(1), [&](Value* index) {
    b.Call("__kcheck_await", b.getVoidTy(), b.CreateLoad(event, b.CreateGEP(event, b.arg(1), index)));
  });
  return b.arg(0);
}

}  // namespace

Value* LowerTransfer(Body& b) {
  if (b.size() == 0) return nullptr;
  const llvm::StringRef name = b.name();
  const bool has_address = b.size() >= 2 && b.signature().parameters.back().pointer;
  if (has_address && name.starts_with("vload")) return VectorLoadOrStore(b, false);
  if (has_address && name.starts_with("vstore")) return VectorLoadOrStore(b, true);
  if (name == "shuffle" || name == "shuffle2") return ShuffleLanes(b);
  if ((name.starts_with("intel_sub_group_block_read") || name.starts_with("intel_sub_group_block_write")) &&
      b.parameter(0).pointer) {
    return BlockReadOrWrite(b, name.contains("_write"));
  }
  if (name == "async_work_group_copy") return AsyncCopy(b, false);
  if (name == "async_work_group_strided_copy") return AsyncCopy(b, true);
  if (name == "wait_group_events") return AwaitEvents(b);
  return name == "prefetch" ? b.arg(0) : nullptr;
}

}  // namespace kcheck::emulator::builtins
