// clang, in this process: OpenCL C to unoptimised LLVM code for SPIR.
#pragma once

#include <memory>

#include "devices/emulator/compiler/options.h"
#include "devices/emulator/engine.h"

namespace llvm {
class LLVMContext;
class Module;
}  // namespace llvm

namespace kcheck::emulator {

inline constexpr std::string_view kMainFile = "kernel.cl";
// Where the headers of clCompileProgram lie, in memory only.
inline constexpr std::string_view kHeaderFolder = "/kcheck-emulator/headers";
// Before the value of qcom_reqd_sub_group_size, in a function's annotation.
inline constexpr std::string_view kQualcommWidth = "qcom_reqd_sub_group_size:";

// Stands as the folder in a source's debug information, which tells it from others after a link.
std::string UnitName(std::string_view source);

struct Parsed {
  std::unique_ptr<llvm::Module> module;  // Null after an error.
  std::string log;
  std::string unsupported;  // The name behind the first error, if the board is likely to know it.
};

Parsed RunFrontEnd(llvm::LLVMContext& context, const Profile& board, std::string_view source,
                   const BuildOptions& options, const Headers& headers);

}  // namespace kcheck::emulator
