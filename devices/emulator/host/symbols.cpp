#include "devices/emulator/host/symbols.h"

#include <dlfcn.h>
#include <fmt/core.h>
#include <link.h>
#include <llvm/DebugInfo/Symbolize/Symbolize.h>

#include "core/files.h"
#include "devices/emulator/host/lasting.h"

namespace kcheck::emulator {
namespace {

struct Symbols {
  std::mutex mutex;
  llvm::symbolize::LLVMSymbolizer reader;
};

struct Caller {
  Path module;
  uint64_t offset;
};

// Between the program and this file lie the loader, the recorder and the rest of the emulator.
bool IsBelowProgram(const Caller& caller) {
  const std::string name = caller.module.filename();
  return name.starts_with("libkcheck-") || name.starts_with("libOpenCL") || name.starts_with("wrapper-") ||
         name == "driver.so" || caller.module.parent_path().filename().string().starts_with("library-");
}

std::vector<Caller> ProgramsCallers(std::span<void* const> returns) {
  std::vector<Caller> callers;
  for (void* address : returns) {
    Dl_info symbol{};
    link_map* object = nullptr;
    if (dladdr1(address, &symbol, reinterpret_cast<void**>(&object), RTLD_DL_LINKMAP) == 0) continue;
    std::error_code ignored;
    const Path module = *object->l_name != '\0' ? Path(object->l_name)
                                                : std::filesystem::read_symlink("/proc/self/exe", ignored);
    // A return address belongs to the instruction after the call.
    callers.push_back({module, reinterpret_cast<uintptr_t>(address) - object->l_addr - 1});
  }
  // A sanitizer's own backtrace() comes first.
  callers.erase(callers.begin(), std::find_if_not(std::ranges::find_if(callers, IsBelowProgram),
                                                  callers.end(), IsBelowProgram));
  return callers;
}

std::string KnownOrEmpty(const std::string& text) { return text == llvm::DILineInfo::BadString ? "" : text; }

// Several where calls were inlined.
void AddFrames(const Caller& caller, std::vector<StackFrame>& stack) {
  auto& symbols = Lasting<Symbols>();
  const std::lock_guard lock(symbols.mutex);
  const llvm::DIInliningInfo calls =
      llvm::expectedToOptional(symbols.reader.symbolizeInlinedCode(caller.module.string(), {caller.offset}))
          .value_or(llvm::DIInliningInfo());
  for (uint32_t i = 0; i < std::max(calls.getNumberOfFrames(), 1U); ++i) {
    const llvm::DILineInfo call = i < calls.getNumberOfFrames() ? calls.getFrame(i) : llvm::DILineInfo();
    stack.push_back({.function = KnownOrEmpty(call.FunctionName),
                     .file = call.Line > 0 ? Path(call.FileName).lexically_normal().string() : "",
                     .line = static_cast<int>(call.Line),
                     .text = call.Line > 0 ? "" : fmt::format("+{:#x}", caller.offset),
                     .module = caller.module.filename()});
  }
}

}  // namespace

std::vector<StackFrame> NativeStack(std::span<void* const> returns) {
  std::vector<StackFrame> stack;
  for (const Caller& caller : ProgramsCallers(returns)) {
    if (!stack.empty() && stack.back().function == "main") break;
    AddFrames(caller, stack);
  }
  return stack;
}

std::string CallingModule(std::span<void* const> returns) {
  const std::vector<Caller> callers = ProgramsCallers(returns);
  return callers.empty() ? "" : callers[0].module.filename();
}

}  // namespace kcheck::emulator
