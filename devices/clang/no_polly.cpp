// Debian's clang registers Polly, a loop optimiser that only an option turns on. This takes its place.
#include <llvm/Plugins/PassPlugin.h>

llvm::PassPluginLibraryInfo getPollyPluginInfo() {
  return {LLVM_PLUGIN_API_VERSION, "Polly", "none", [](llvm::PassBuilder& /*builder*/) {}};
}
