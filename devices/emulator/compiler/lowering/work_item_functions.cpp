#include <llvm/ADT/StringSwitch.h>

#include "devices/emulator/compiler/lowering/calls.h"

namespace kcheck::emulator {
namespace {

using llvm::Value;

Value* LocalId(Instrumenter& b, unsigned dimension) {
  if (!b.variant.ganging.across_rows) {
    const size_t field = offsetof(WorkItem, id) + dimension * sizeof(uint32_t);
    return dimension == 0 ? b.CountedFrom(field)
                          : b.CreateZExt(b.GangField(b.getInt32Ty(), field), b.getInt64Ty());
  }
  Value* ids = b.CreatePtrToInt(b.At(b.gang(), offsetof(Gang, ids) + dimension * sizeof(Gang::ids[0])),
                                b.getInt64Ty());
  Value* id =
      b.Invariant(b.getInt16Ty(), b.CreateIntToPtr(b.CreateAdd(ids, b.CreateShl(b.Lane(), 1)), b.getPtrTy()));
  llvm::cast<llvm::Instruction>(id)->setMetadata(kOwnMemory, llvm::MDNode::get(b.getContext(), {}));
  return b.CreateZExt(id, b.getInt64Ty());
}

Value* QueryDimension(Instrumenter& b, llvm::StringRef name, unsigned dimension) {
  if (dimension > 2) return b.getInt64(name.ends_with("_size") || name == "get_num_groups" ? 1 : 0);
  if (name == "get_local_id") return LocalId(b, dimension);
  const size_t field = llvm::StringSwitch<size_t>(name)
                           .Case("get_global_size", offsetof(Group, global_size))
                           .Case("get_global_id", offsetof(Group, first_global_id))
                           .Case("get_local_size", offsetof(Group, local_size))
                           .Case("get_enqueued_local_size", offsetof(Group, enqueued_local_size))
                           .Case("get_num_groups", offsetof(Group, group_count))
                           .Case("get_group_id", offsetof(Group, id))
                           .Default(offsetof(Group, global_offset));
  Value* value = b.GroupField(b.getInt64Ty(), field + dimension * sizeof(uint64_t));
  return name == "get_global_id" ? b.CreateAdd(value, LocalId(b, dimension)) : value;
}

Value* GlobalLinearId(Instrumenter& b) {
  Value* id = b.getInt64(0);
  for (unsigned dimension = 3; dimension-- > 0;) {
    Value* own = QueryDimension(b, "get_global_id", dimension);
    own = b.CreateSub(own, QueryDimension(b, "get_global_offset", dimension));
    id = b.CreateAdd(b.CreateMul(id, QueryDimension(b, "get_global_size", dimension)), own);
  }
  return id;
}

Value* QuerySubGroup(Instrumenter& b, llvm::StringRef name) {
  if (name == "get_sub_group_local_id") return b.CountedFrom(offsetof(WorkItem, lane_number));
  Value* id = b.CreateZExt(b.GangField(b.getInt32Ty(), offsetof(WorkItem, sub_group)), b.getInt64Ty());
  if (name == "get_sub_group_id") return id;
  Value* width = b.GroupField(b.getInt64Ty(), offsetof(Group, sub_group_size));
  if (name == "get_max_sub_group_size") return width;
  const char* size = name == "get_enqueued_num_sub_groups" ? "get_enqueued_local_size" : "get_local_size";
  Value* items = b.getInt64(1);
  for (unsigned dimension = 0; dimension < 3; ++dimension)
    items = b.CreateMul(items, QueryDimension(b, size, dimension));
  if (name == "get_sub_group_size")
    return b.CreateBinaryIntrinsic(llvm::Intrinsic::umin, width, b.CreateSub(items, b.CreateMul(width, id)));
  return b.CreateUDiv(b.CreateAdd(items, b.CreateSub(width, b.getInt64(1))), width);
}

}  // namespace

llvm::Value* QueryWorkItem(Instrumenter& b, llvm::StringRef name, llvm::Value* dimension) {
  if (name.contains("sub_group")) return QuerySubGroup(b, name);
  if (name == "get_work_dim") return b.GroupField(b.getInt64Ty(), offsetof(Group, dimensions));
  if (name == "get_local_linear_id") return b.CountedFrom(offsetof(WorkItem, number));
  if (name == "get_global_linear_id") return GlobalLinearId(b);
  if (const auto known = Known(dimension)) return QueryDimension(b, name, *known);
  Value* value = QueryDimension(b, name, 3);
  for (unsigned d = 0; d < 3; ++d) {
    Value* own = QueryDimension(b, name, d);
    value = b.CreateSelect(b.CreateICmpEQ(dimension, b.getInt32(d)), own, value);
  }
  return value;
}

}  // namespace kcheck::emulator
