// A kernel's parameter, as its source declares it.
#pragma once

#include <string>

#include "core/names.h"

namespace kcheck {

enum class AddressSpace { kPrivate, kGlobal, kConstant, kLocal, kGeneric };  // SPIR's numbers.

struct KernelParameter {
  enum class Kind { kBuffer, kLocal, kValue, kImage, kSampler };

  Kind kind = Kind::kValue;
  AddressSpace space = AddressSpace::kPrivate;
  size_t size = 0;  // A value's size, or else that of a pointer on the board.
  std::string name;
  std::string type_name;        // As the source spells it: "float4*", "image2d_t".
  std::string base_type_name;   // With no typedef.
  std::string type_qualifiers;  // Any of "const restrict volatile".
  std::string access;           // "none", "read_only", "write_only" or "read_write"

  bool is_written_image() const { return kind == Kind::kImage && access != "read_only"; }
};
constexpr auto NamesOf(KernelParameter::Kind /*tag*/) {
  return NameTable("buffer", "local memory", "value", "image", "sampler");
}

}  // namespace kcheck
