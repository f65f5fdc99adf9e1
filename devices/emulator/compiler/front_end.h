// clang, in this process: OpenCL C to unoptimised LLVM code for SPIR.
#pragma once

#include <memory>

#include "devices/emulator/engine.h"
#include "devices/front_end/dialect.h"

namespace llvm {
class LLVMContext;
class Module;
}  // namespace llvm

namespace kcheck::emulator {

// Where the headers of clCompileProgram lie, in memory only.
inline constexpr std::string_view kHeaderFolder = "/kcheck-emulator/headers";

// Stands as the folder in a source's debug information, which tells it from others after a link.
std::string UnitName(std::string_view source);

struct Parsed {
  std::unique_ptr<llvm::Module> module;  // Null after an error.
  std::string log;
  std::string unsupported;  // The name behind the first error, if the board is likely to know it.
};

Parsed RunFrontEnd(llvm::LLVMContext& context, const Profile& board, std::string_view source,
                   std::string_view options, const Headers& headers);

}  // namespace kcheck::emulator
