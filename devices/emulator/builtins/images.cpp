// Image built-ins: each unpacks its arguments for one of the functions of host_images.h.
#include <llvm/ADT/StringSwitch.h>

#include "devices/emulator/builtins/body.h"
#include "devices/emulator/builtins/host_images.h"
#include "devices/emulator/builtins/pixels.h"

namespace kcheck::emulator::builtins {
namespace {

Value* Handle(Body& b, size_t index) {
  return b.CallPure("__kcheck_handle." + b.parameter(index).spelling, b.getInt64Ty(), b.arg(index));
}

Value* Query(Body& b, ImageQuery query) {
  return b.CallPure("__kcheck_query_image", b.getInt32Ty(),
                    {Handle(b, 0), b.getInt32(static_cast<uint32_t>(query))});
}

// Three coordinates. A vector's fourth lane is not one, and need not be set.
Value* Coordinates(Body& b, Value* given) {
  Type* scalar = given->getType()->getScalarType();
  return b.PerLane(llvm::FixedVectorType::get(scalar, 3), [&](unsigned lane) {
    return lane < LaneCount(given->getType()) ? b.Lane(given, lane) : llvm::Constant::getNullValue(scalar);
  });
}

// The type in which the host takes or gives a colour of this type.
Type* HostColour(Body& b, Type* type) {
  return llvm::FixedVectorType::get(type->isFPOrFPVectorTy() ? b.getFloatTy() : b.getInt32Ty(), 4);
}

Value* ComponentsOfCall(Body& b) {
  return b.getInt32(static_cast<uint32_t>(b.name().ends_with("ui")  ? Components::kUnsigned
                                          : b.name().ends_with("i") ? Components::kSigned
                                                                    : Components::kFloats));
}

Value* Narrow(Body& b, Value* real, Type* half) {
  Type* words = real->getType()->getWithNewType(b.getInt32Ty());
  const auto word = [&](uint32_t value) { return llvm::ConstantInt::get(words, value); };
  Value* bits = b.CreateBitCast(real, words);
  Value* kept =
      b.CreateOr(b.CreateAnd(b.CreateLShr(bits, 16), 0x8000), b.CreateAnd(b.CreateLShr(bits, 13), 0x7fff));
  return b.CreateSelect(b.CreateICmpEQ(b.CreateAnd(bits, kSignallingHalfMask), word(kInfinityBits)),
                        b.CreateBitCast(b.CreateTrunc(kept, words->getWithNewBitWidth(16)), half),
                        b.CreateFPTrunc(real, half));
}

Value* Widen(Body& b, Value* half) {
  Value* bits = b.CreateSExt(b.CreateBitCast(half, b.getInt16Ty()), b.getInt32Ty());
  Value* kept = b.CreateOr(b.CreateAnd(b.CreateShl(bits, 13), 0x807fffff), kInfinityBits);
  return b.CreateSelect(b.CreateICmpEQ(b.CreateAnd(bits, 0x7e00), b.getInt32(0x7c00)),
                        b.CreateBitCast(kept, b.getFloatTy()), b.CreateFPExt(half, b.getFloatTy()));
}

Value* Read(Body& b) {
  Value* at = Coordinates(b, b.arg(b.size() - 1));
  Value* sampler = b.size() == 3 ? b.CreateTrunc(Handle(b, 1), b.getInt32Ty()) : b.getInt32(0);
  const char* name = at->getType()->isFPOrFPVectorTy() ? "__kcheck_image_sample." : "__kcheck_image_read.";
  Type* type = HostColour(b, b.result());
  Value* colour = b.CreateBitCast(b.Call(name + b.parameter(0).spelling, type->getWithNewType(b.getInt32Ty()),
                                         {b.arg(0), ComponentsOfCall(b), sampler, at}),
                                  type);
  if (!b.result()->isVectorTy()) return b.Lane(colour, 0);  // A depth.
  return type == b.result() ? colour : Narrow(b, colour, b.result());
}

Value* Write(Body& b) {
  Value* given = b.arg(2);
  Type* type = HostColour(b, given->getType());
  // A component that the format drops need not be set.
  Value* stored = Query(b, ImageQuery::kStoredComponents);
  Value* colour = b.PerLane(type, [&](unsigned lane) {
    Value* component = b.Lane(given, lane);
    if (component->getType()->isHalfTy()) component = Widen(b, component);
    return b.CreateSelect(b.CreateIsNotNull(b.CreateAnd(stored, 1U << lane)), component,
                          llvm::Constant::getNullValue(component->getType()));
  });
  return b.Call("__kcheck_image_write." + b.parameter(0).spelling, b.getVoidTy(),
                {b.arg(0), ComponentsOfCall(b), Coordinates(b, b.arg(1)),
                 b.CreateBitCast(colour, type->getWithNewType(b.getInt32Ty()))});
}

}  // namespace

Value* LowerImage(Body& b) {
  if (b.size() == 0) return nullptr;
  const llvm::StringRef image = b.parameter(0).spelling;
  if (!image.starts_with("ocl_image") || image.contains("msaa")) return nullptr;
  llvm::StringRef name = b.name();
  // The forms with more arguments are for mipmaps.
  if (name.starts_with("read_image")) return b.size() <= 3 ? Read(b) : nullptr;
  if (name.starts_with("write_image")) return b.size() == 3 ? Write(b) : nullptr;
  if (name == "get_image_dim") {
    return b.PerLane(b.result(),
                     [&](unsigned lane) { return lane < 3 ? Query(b, ImageQuery{lane}) : b.getInt32(0); });
  }
  const auto query = llvm::StringSwitch<std::optional<ImageQuery>>(name)
                         .Case("get_image_width", ImageQuery::kWidth)
                         .Case("get_image_height", ImageQuery::kHeight)
                         .Case("get_image_depth", ImageQuery::kDepth)
                         .Case("get_image_array_size", ImageQuery::kLayers)
                         .Case("get_image_channel_order", ImageQuery::kChannelOrder)
                         .Case("get_image_channel_data_type", ImageQuery::kChannelType)
                         .Default(std::nullopt);
  return query ? b.CreateZExt(Query(b, *query), b.result()) : nullptr;
}

}  // namespace kcheck::emulator::builtins
