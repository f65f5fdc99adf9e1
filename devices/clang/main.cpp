// kcheck-clang: clang for one OpenCL source, with clang's own options. It checks, preprocesses, or writes
// bitcode or assembly for SPIR, NVIDIA and AMD. It neither assembles nor links, and has no headers of its
// own: a source comes with those of its dialect (front_end/dialect.h).
// `kcheck-clang --join-includes WORKING_FOLDER -E ...` does what join_includes.h says, and
// `kcheck-clang --remarks ...` what syntax_remarks.h says.
#include <clang/Basic/Stack.h>
#include <clang/CodeGen/CodeGenAction.h>
#include <clang/Driver/Compilation.h>
#include <clang/Driver/Driver.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/FrontendActions.h>
#include <llvm-c/Target.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/VirtualFileSystem.h>
#include <llvm/TargetParser/Host.h>

#include "devices/clang/join_includes.h"
#include "devices/clang/syntax_remarks.h"

namespace {

void RegisterBackEnds() {
  LLVMInitializeAMDGPUTargetInfo();
  LLVMInitializeAMDGPUTarget();
  LLVMInitializeAMDGPUTargetMC();
  LLVMInitializeAMDGPUAsmPrinter();
  LLVMInitializeAMDGPUAsmParser();
  LLVMInitializeNVPTXTargetInfo();
  LLVMInitializeNVPTXTarget();
  LLVMInitializeNVPTXTargetMC();
  LLVMInitializeNVPTXAsmPrinter();
}

// Turns the user's options into the front end's, as clang's driver does. False after an error.
bool ReadOptions(std::vector<const char*> words, clang::CompilerInvocation& invocation) {
  const std::string program = llvm::sys::fs::getMainExecutable(words[0], nullptr);
  words.insert(words.begin() + 1, "--no-default-config");

  clang::DiagnosticOptions options;
  options.IgnoreWarnings = true;
  const auto diagnostics =
      clang::CompilerInstance::createDiagnostics(*llvm::vfs::getRealFileSystem(), options);
  clang::driver::Driver driver(program, llvm::sys::getDefaultTargetTriple(), *diagnostics);
  const std::unique_ptr<clang::driver::Compilation> plan(driver.BuildCompilation(words));
  if (!plan || diagnostics->hasErrorOccurred()) return false;
  if (plan->getJobs().size() != 1) {
    llvm::errs() << "error: give one source, and one of -fsyntax-only, -E, -S and -c -emit-llvm\n";
    return false;
  }
  // The first is -cc1.
  const auto arguments = llvm::ArrayRef(plan->getJobs().begin()->getArguments()).drop_front();
  return clang::CompilerInvocation::CreateFromArgs(invocation, arguments, *diagnostics);
}

std::unique_ptr<clang::FrontendAction> ActionFor(clang::frontend::ActionKind kind) {
  switch (kind) {
    case clang::frontend::ParseSyntaxOnly:
      return std::make_unique<clang::SyntaxOnlyAction>();
    case clang::frontend::PrintPreprocessedInput:
      return std::make_unique<clang::PrintPreprocessedAction>();
    case clang::frontend::EmitBC:
      return std::make_unique<clang::EmitBCAction>();
    case clang::frontend::EmitLLVM:
      return std::make_unique<clang::EmitLLVMAction>();
    case clang::frontend::EmitAssembly:
      return std::make_unique<clang::EmitAssemblyAction>();
    default:
      return nullptr;
  }
}

}  // namespace

int main(int count, char** words) {
  clang::noteBottomOfStack();
  RegisterBackEnds();
  clang::CompilerInstance compiler;
  const bool joins = count > 2 && std::string_view(words[1]) == "--join-includes";
  std::vector<const char*> options(words, words + count);
  if (joins) options.erase(options.begin() + 1, options.begin() + 3);
  const bool remarks =
      std::erase_if(options, [](std::string_view option) { return option == "--remarks"; }) > 0;
  if (!ReadOptions(options, compiler.getInvocation())) return 1;
  compiler.createVirtualFileSystem();
  compiler.createDiagnostics();

  std::vector<const char*> for_llvm = {words[0]};
  for (const std::string& option : compiler.getFrontendOpts().LLVMArgs) for_llvm.push_back(option.c_str());
  llvm::cl::ParseCommandLineOptions(static_cast<int>(for_llvm.size()), for_llvm.data());

  std::unique_ptr<clang::FrontendAction> action =
      joins ? kcheck::JoinIncludesAction(words[2]) : ActionFor(compiler.getFrontendOpts().ProgramAction);
  if (!action) llvm::errs() << "error: kcheck-clang cannot make that kind of output\n";
  if (action && remarks) action = kcheck::WithSyntaxRemarks(std::move(action));
  return action && compiler.ExecuteAction(*action) ? 0 : 1;
}
