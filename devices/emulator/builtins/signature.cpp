#include "devices/emulator/builtins/signature.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Demangle/Demangle.h>

#include <algorithm>

namespace kcheck::emulator::builtins {
namespace {

struct Scalar {
  llvm::StringRef spelling;
  const char* code;
  Kind kind;
  int bits;
};

constexpr Scalar kScalars[] = {
    {"char", "c", Kind::kSigned, 8},   {"unsigned char", "h", Kind::kUnsigned, 8},
    {"short", "s", Kind::kSigned, 16}, {"unsigned short", "t", Kind::kUnsigned, 16},
    {"int", "i", Kind::kSigned, 32},   {"unsigned int", "j", Kind::kUnsigned, 32},
    {"long", "l", Kind::kSigned, 64},  {"unsigned long", "m", Kind::kUnsigned, 64},
    {"half", "Dh", Kind::kFloat, 16},  {"float", "f", Kind::kFloat, 32},
    {"double", "d", Kind::kFloat, 64},
};

ParameterType ParseParameter(llvm::StringRef text) {
  ParameterType parameter{.pointer = text.ends_with("*"), .spelling = text.str()};
  for (const Scalar& scalar : kScalars) {
    if (!text.starts_with(scalar.spelling)) continue;
    parameter.kind = scalar.kind;
    parameter.bits = scalar.bits;
  }
  text.split("vector[").second.consumeInteger(10, parameter.lanes);
  return parameter;
}

}  // namespace

std::optional<Signature> Demangle(std::string_view symbol) {
  if (!symbol.starts_with("_Z")) return std::nullopt;
  const std::string text = llvm::demangle(symbol);
  auto [name, list] = llvm::StringRef(text).split('(');
  if (!list.consume_back(")")) return std::nullopt;
  Signature signature{.name = name.str()};
  if (list.empty()) return signature;
  for (const llvm::StringRef part : llvm::split(list, ", "))
    signature.parameters.push_back(ParseParameter(part));
  return signature;
}

std::string Mangle(const Signature& signature) {
  std::string symbol = "_Z" + std::to_string(signature.name.size()) + signature.name;
  std::vector<std::string> vectors;  // A vector type is spelt once, and referred to by its number after that.
  for (const ParameterType& parameter : signature.parameters) {
    if (parameter.pointer) symbol += 'P';
    std::string type;
    for (const Scalar& scalar : kScalars) {
      if (scalar.kind == parameter.kind && scalar.bits == parameter.bits) type = scalar.code;
    }
    if (parameter.lanes > 1) {
      type.insert(0, "Dv" + std::to_string(parameter.lanes) + "_");
      if (const auto seen = std::ranges::find(vectors, type); seen == vectors.end()) {
        vectors.push_back(type);
      } else {
        type = seen == vectors.begin() ? "S_" : "S" + std::to_string(seen - vectors.begin() - 1) + "_";
      }
    }
    symbol += type;
  }
  return signature.parameters.empty() ? symbol + "v" : symbol;
}

}  // namespace kcheck::emulator::builtins
