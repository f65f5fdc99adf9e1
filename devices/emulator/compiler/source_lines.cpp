#include "devices/emulator/compiler/source_lines.h"

#include <llvm/IR/Module.h>
#include <llvm/Support/MemoryBuffer.h>

#include "core/presumed_line.h"
#include "devices/emulator/compiler/front_end.h"

namespace kcheck::emulator {
namespace {

constexpr llvm::StringLiteral kSources = "kcheck.sources";

}  // namespace

void KeepSource(llvm::Module& module, std::string_view source, const Headers& headers) {
  llvm::LLVMContext& context = module.getContext();
  const auto keep = [&](std::string_view name, std::string_view text) {
    module.getOrInsertNamedMetadata(kSources)->addOperand(
        llvm::MDNode::get(context, {llvm::MDString::get(context, name), llvm::MDString::get(context, text)}));
  };
  keep(kMainFile, source);
  for (const auto& [name, text] : headers) keep(name, text);
}

std::string ShownFileName(std::string_view name) {
  llvm::StringRef shown = name;
  if (shown.consume_front(kHeaderFolder)) shown.consume_front("/");
  return shown == llvm::StringRef(kMainFile) ? "" : shown.str();
}

std::string SourceLine(const llvm::Module& module, const std::string& file, int line) {
  std::string_view found;
  for (const llvm::MDNode* entry : module.getNamedMetadata(kSources)->operands()) {
    const auto part = [&](unsigned index) {
      return llvm::cast<llvm::MDString>(entry->getOperand(index))->getString();
    };
    const std::string_view text = PresumedLine(part(1), part(0), file.empty() ? kMainFile : file, line);
    // Of several linked sources, there is no telling which one is meant.
    if (!found.empty() && !text.empty() && text != found) return {};
    if (!text.empty()) found = text;
  }
  if (!found.empty() || file.empty()) return std::string(found);
  const auto included = llvm::MemoryBuffer::getFile(file);
  return included ? std::string(PresumedLine((*included)->getBuffer(), file, file, line)) : "";
}

}  // namespace kcheck::emulator
