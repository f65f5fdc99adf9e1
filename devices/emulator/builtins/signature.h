// A built-in's name and parameters, read from its mangled name. LLVM's types alone do not tell signed from
// unsigned, what a pointer points to, or one kind of image from another.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace kcheck::emulator::builtins {

enum class Kind : uint8_t { kSigned, kUnsigned, kFloat, kOther };

// The type of a built-in's parameter. For a pointer, `kind`, `bits` and `lanes` describe what it points to.
struct ParameterType {
  Kind kind = Kind::kOther;
  int bits = 0;
  int lanes = 1;
  bool pointer = false;
  std::string spelling;  // As the demangler gives it: "ocl_image2d_ro", "float vector[4] const AS1*".

  bool IsHalf() const { return kind == Kind::kFloat && bits == 16; }
  ParameterType As(Kind other_kind, int other_bits) const { return {other_kind, other_bits, lanes, pointer}; }
};

struct Signature {
  std::string name;
  std::vector<ParameterType> parameters;
};

// Nothing for a name that is not a mangled function's.
std::optional<Signature> Demangle(std::string_view symbol);

// The symbol of a function whose parameters are numbers, vectors and, in last place, a private pointer to
// one.
std::string Mangle(const Signature& signature);

}  // namespace kcheck::emulator::builtins
