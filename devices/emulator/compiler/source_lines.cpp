#include "devices/emulator/compiler/source_lines.h"

#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/Module.h>

#include "core/error.h"
#include "core/files.h"
#include "core/presumed_line.h"
#include "core/text.h"
#include "devices/emulator/compiler/front_end.h"

namespace kcheck::emulator {
namespace {

// Each entry has these parts.
constexpr llvm::StringLiteral kSources = "kcheck.sources";
enum SourcePart : unsigned { kUnit, kFileName, kText, kWorkingFolder };

constexpr size_t kLongestQuotedLine = 300;
// clang makes a kernel call its body under this name.
constexpr llvm::StringLiteral kKernelBody = "__clang_ocl_kern_imp_";

}  // namespace

void KeepSource(llvm::Module& module, std::string_view source, const Headers& headers) {
  llvm::LLVMContext& context = module.getContext();
  std::error_code ignored;
  const std::string unit = UnitName(source), folder = std::filesystem::current_path(ignored);
  const auto keep = [&](std::string_view name, std::string_view text) {
    module.getOrInsertNamedMetadata(kSources)->addOperand(llvm::MDNode::get(
        context, {llvm::MDString::get(context, unit), llvm::MDString::get(context, name),
                  llvm::MDString::get(context, text), llvm::MDString::get(context, folder)}));
  };
  keep(kMainFile, source);
  for (const auto& [name, text] : headers) keep(name, text);
}

const SourceLines::File& SourceLines::FileOf(const std::string& unit, const std::string& name) {
  const auto [entry, is_new] = files_.try_emplace({unit, name});
  File& file = entry->second;
  if (!is_new) return file;
  llvm::StringRef shown = name;
  if (shown.consume_front(kHeaderFolder)) shown.consume_front("/");
  Path path = name;
  for (const llvm::MDNode* kept : module_.getNamedMetadata(kSources)->operands()) {
    const auto part = [&](SourcePart index) -> std::string_view {
      return llvm::cast<llvm::MDString>(kept->getOperand(index))->getString();
    };
    // A whole path comes with no unit.
    if (!unit.empty() && part(kUnit) != unit) continue;
    path = Path(part(kWorkingFolder)) / name;
    file.lines = PresumedLines(part(kText), part(kFileName), shown);
    if (file.lines.empty()) continue;
    file.name = shown == llvm::StringRef(kMainFile) ? "" : shown.str();
    file.source = Hash(part(kText));
    cited_[file.source] = part(kText);
    return file;
  }
  file.name = path.lexically_normal();
  file.text = Guarded([&] { return ReadTextFile(path); }, [](const char* /*why*/) { return std::string(); });
  file.lines = PresumedLines(file.text, name, name);
  return file;
}

StackFrame SourceLines::FrameOf(const llvm::DILocation& location) {
  const File& file = FileOf(location.getDirectory().str(), location.getFilename().str());
  llvm::StringRef function = location.getScope()->getSubprogram()->getName();
  function.consume_front(kKernelBody);
  StackFrame frame{.function = function.str(),
                   .file = file.name,
                   .line = static_cast<int>(location.getLine()),
                   .source = file.source};
  if (const auto line = file.lines.find(frame.line); line != file.lines.end())
    frame.text = ValidUtf8(Excerpt(line->second, kLongestQuotedLine));
  return frame;
}

FindingSite SourceLines::Locate(const llvm::DILocation* location) {
  if (location == nullptr) return {};
  FindingSite site{FrameOf(*location)};
  while ((location = location->getInlinedAt()) != nullptr) {
    StackFrame caller = FrameOf(*location);
    // OpenCL C has no recursion, so this is a kernel's call of its own body.
    if (caller.function == (site.callers.empty() ? site : site.callers.back()).function &&
        location->getInlinedAt() == nullptr)
      break;
    site.callers.push_back(std::move(caller));
  }
  return site;
}

}  // namespace kcheck::emulator
