// The source's own types, from debug information. LLVM's code does not say what a pointer points to.
#pragma once

#include <llvm-c/Types.h>

#include <cstdint>
#include <string>
#include <vector>

namespace kcheck::inspect {

// "float" for a variable of `float[4][4]`.
std::string ElementTypeName(LLVMMetadataRef variable);

struct SourceLayout {
  uint64_t size = 0;
  // The offset and type of each number in it, with every integer as unsigned.
  std::vector<std::pair<uint64_t, std::string>> fields;
  bool is_float = false;  // A float or a double, or a vector of them.
};

// Of a kernel's parameter, or of what it points to. Empty for void, an image and a very large structure.
SourceLayout LayoutOfParameter(LLVMValueRef kernel, unsigned index);

// "half" or "uint"; empty for another size.
std::string NumberName(bool is_float, uint64_t bits);

}  // namespace kcheck::inspect
