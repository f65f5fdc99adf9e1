#include "devices/emulator/host/call_site.h"

#include <dlfcn.h>
#include <execinfo.h>
#include <link.h>
#include <llvm/DebugInfo/Symbolize/Symbolize.h>

#include <mutex>

#include "core/error.h"
#include "core/files.h"
#include "core/text.h"

namespace kcheck::emulator {
namespace {

struct Symbols {
  std::mutex mutex;
  llvm::symbolize::LLVMSymbolizer reader;
};

// Between the program and this file lie the loader, the recorder and the rest of the emulator.
bool IsBelowProgram(const Path& module) {
  const std::string name = module.filename();
  return name.starts_with("libkcheck-") || name.starts_with("libOpenCL") || name.starts_with("wrapper-") ||
         name == "driver.so" || module.parent_path().filename().string().starts_with("library-");
}

std::string KnownOrEmpty(const std::string& text) { return text == llvm::DILineInfo::BadString ? "" : text; }

// Several where calls were inlined.
void AddFrames(const Path& module, uint64_t offset, std::vector<StackFrame>& stack) {
  static auto* const kSymbols = new Symbols;
  const std::lock_guard lock(kSymbols->mutex);
  const llvm::DIInliningInfo calls =
      llvm::expectedToOptional(kSymbols->reader.symbolizeInlinedCode(module.string(), {offset}))
          .value_or(llvm::DIInliningInfo());
  for (uint32_t i = 0; i < std::max(calls.getNumberOfFrames(), 1U); ++i) {
    const llvm::DILineInfo call = i < calls.getNumberOfFrames() ? calls.getFrame(i) : llvm::DILineInfo();
    stack.push_back({.function = KnownOrEmpty(call.FunctionName),
                     .file = call.Line > 0 ? Path(call.FileName).lexically_normal().string() : "",
                     .line = static_cast<int>(call.Line),
                     .module = module.filename()});
  }
}

std::string CommandLine() {
  const std::string all = Guarded([] { return ReadFile("/proc/self/cmdline", kMaxTextFileBytes); },
                                  [](const char* /*why*/) { return std::string("?"); });
  std::vector<std::string> words;
  for (size_t at = 0; at < all.size(); at = std::min(all.find('\0', at), all.size()) + 1)
    words.emplace_back(all.c_str() + at);
  return Excerpt(ShellLine(words), 4096);
}

}  // namespace

CallSite CallSite::Here() {
  CallSite site;
  site.depth_ = backtrace(site.returns_.data(), static_cast<int>(site.returns_.size()));
  if (const char* test = std::getenv("PYTEST_CURRENT_TEST")) site.pytest_ = test;
  return site;
}

Enqueuer CallSite::Describe() const {
  if (depth_ == 0) return {};
  // pytest adds the phase, as in "test_a.py::test_b (call)".
  Enqueuer enqueuer{.process = CommandLine(), .pytest = pytest_.substr(0, pytest_.rfind(" ("))};
  std::vector<std::pair<Path, uint64_t>> calls;
  for (int i = 0; i < depth_; ++i) {
    Dl_info symbol{};
    link_map* object = nullptr;
    if (dladdr1(returns_[i], &symbol, reinterpret_cast<void**>(&object), RTLD_DL_LINKMAP) == 0) continue;
    std::error_code ignored;
    const Path module = *object->l_name != '\0' ? Path(object->l_name)
                                                : std::filesystem::read_symlink("/proc/self/exe", ignored);
    // A return address belongs to the instruction after the call.
    calls.emplace_back(module, reinterpret_cast<uintptr_t>(returns_[i]) - object->l_addr - 1);
  }
  const auto is_below = [](const auto& call) { return IsBelowProgram(call.first); };
  // A sanitizer's own backtrace() comes first.
  auto call = std::find_if_not(std::ranges::find_if(calls, is_below), calls.end(), is_below);
  for (; call != calls.end() && (enqueuer.stack.empty() || enqueuer.stack.back().function != "main"); ++call)
    AddFrames(call->first, call->second, enqueuer.stack);
  return enqueuer;
}

}  // namespace kcheck::emulator
