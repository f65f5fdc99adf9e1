#include "devices/emulator/compiler/front_end.h"

#include <clang/CodeGen/CodeGenAction.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/TextDiagnosticPrinter.h>
#include <fmt/format.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/Regex.h>
#include <llvm/Support/VirtualFileSystem.h>

#include "core/features.h"
#include "core/text.h"
#include "devices/emulator/compiler/signed_vectors.h"
#include "devices/front_end/dialect_names.h"

namespace kcheck::emulator {
namespace {

// Files that exist only in memory.
constexpr std::string_view kPrelude = "/kcheck-emulator/prelude.h";

// clang warns of a pragma for an extension that it does not know, though the board does.
bool EnablesOnlyBoardsExtensions(const Profile& board, llvm::StringRef source) {
  static const llvm::Regex kPragma("OPENCL[ \t]+EXTENSION[ \t]+([A-Za-z0-9_]+)");
  for (llvm::SmallVector<llvm::StringRef> found; kPragma.match(source, &found);) {
    if (found[1] != "all" && HasExtension(board, found[1]) != true) return false;
    source = source.substr(found[0].end() - source.begin());
  }
  return true;
}

std::vector<std::string> ClangArguments(const Profile& board, std::string_view source,
                                        const Dialect& dialect) {
  // -O1 brings the scopes of variables and the fields of copied structures. No pass runs.
  std::vector<std::string> arguments = SplitWords(fmt::format(
      "-x cl -triple {}-unknown-unknown -O1 -disable-llvm-passes -nostdsysteminc -nobuiltininc -fno-builtin "
      "-debug-info-kind=line-tables-only -dwarf-version=4 -fdebug-compilation-dir={} -ferror-limit 20 "
      "-include {} -I{}",
      board.address_bits == 32 ? "spir" : "spir64", UnitName(source), kPrelude, kHeaderFolder));
  if (EnablesOnlyBoardsExtensions(board, source)) arguments.emplace_back("-Wno-ignored-pragmas");
  llvm::append_range(arguments, dialect.arguments);
  llvm::append_range(arguments, dialect.warnings);
  arguments.emplace_back(kMainFile);
  return arguments;
}

// A board's own compiler knows its vendor's functions, types and constants, and its assembly language.
std::string VendorsName(const Profile& board, const std::string& log) {
  static const llvm::Regex kUnknownName(
      "error: (use of undeclared identifier|unknown type name|no matching function for call to|"
      "call to undeclared function|implicit declaration of function) '([A-Za-z0-9_]+)'");
  const llvm::StringRef first_error = llvm::StringRef(log).substr(log.find("error: ")).split('\n').first;
  if (first_error.contains(" in asm")) return "inline assembly";
  llvm::SmallVector<llvm::StringRef> found;
  if (!kUnknownName.match(first_error, &found)) return {};
  // A call that matches no overload of a function that the emulator has is the kernel's own fault.
  if (found[1].starts_with("no matching") && !found[2].contains("block_")) return {};
  const std::string name = found[2].str();
  return IsBoardsBuiltIn(board, name) ? name : "";
}

class EmitCode final : public clang::EmitLLVMOnlyAction {
 public:
  using EmitLLVMOnlyAction::EmitLLVMOnlyAction;

  std::unique_ptr<llvm::Module> Take() {
    std::unique_ptr<llvm::Module> module = takeModule();
    if (module) signed_vectors_.MarkArithmetic(*module);
    return module;
  }

 private:
  void EndSourceFileAction() override {
    const clang::CompilerInstance& compiler = getCompilerInstance();
    if (!compiler.getDiagnostics().hasErrorOccurred()) signed_vectors_.Read(compiler.getASTContext());
    EmitLLVMOnlyAction::EndSourceFileAction();
  }

  SignedVectors signed_vectors_;
};

}  // namespace

std::string UnitName(std::string_view source) { return Hash(source); }

Parsed RunFrontEnd(llvm::LLVMContext& context, const Profile& board, std::string_view source,
                   std::string_view options, const Headers& headers) {
  const Dialect dialect = DialectOf(board, Features::kKnown, options);
  auto files = llvm::makeIntrusiveRefCnt<llvm::vfs::OverlayFileSystem>(llvm::vfs::createPhysicalFileSystem());
  auto in_memory = llvm::makeIntrusiveRefCnt<llvm::vfs::InMemoryFileSystem>();
  files->pushOverlay(in_memory);
  const auto add = [&](std::string_view path, std::string_view text) {
    in_memory->addFile(path, 0, llvm::MemoryBuffer::getMemBufferCopy(text, path));
  };
  add(kMainFile, source);
  add(kPrelude, "#pragma clang system_header\n" + dialect.macros + dialect.declarations);
  for (const auto& [name, text] : headers) add(fmt::format("{}/{}", kHeaderFolder, name), text);

  Parsed parsed;
  llvm::raw_string_ostream log(parsed.log);
  const std::vector<std::string> arguments = ClangArguments(board, source, dialect);
  std::vector<const char*> pointers;
  pointers.reserve(arguments.size());
  for (const std::string& argument : arguments) pointers.push_back(argument.c_str());

  clang::DiagnosticOptions diagnostic_options;
  clang::TextDiagnosticPrinter early_printer(log, diagnostic_options);
  clang::CompilerInstance compiler;
  const auto early =
      clang::CompilerInstance::createDiagnostics(*files, diagnostic_options, &early_printer, false);
  if (!clang::CompilerInvocation::CreateFromArgs(compiler.getInvocation(), pointers, *early)) return parsed;
  compiler.setVirtualFileSystem(files);
  compiler.createDiagnostics(new clang::TextDiagnosticPrinter(log, compiler.getDiagnosticOpts()));
  compiler.setVerboseOutputStream(log);

  EmitCode action(&context);
  if (compiler.ExecuteAction(action)) parsed.module = action.Take();
  if (!parsed.module) parsed.unsupported = VendorsName(board, parsed.log);
  return parsed;
}

}  // namespace kcheck::emulator
