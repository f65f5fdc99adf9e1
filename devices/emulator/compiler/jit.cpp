#include "devices/emulator/compiler/jit.h"

#include <gnu/lib-names.h>
#include <gnu/libc-version.h>
#include <llvm/ExecutionEngine/Orc/AbsoluteSymbols.h>
#include <llvm/ExecutionEngine/Orc/CompileUtils.h>
#include <llvm/ExecutionEngine/Orc/ExecutionUtils.h>
#include <llvm/ExecutionEngine/Orc/LLJIT.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Verifier.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Support/TargetSelect.h>

#include "devices/emulator/builtins/host_images.h"
#include "devices/emulator/checks/checks.h"
#include "devices/emulator/compiler/callees.h"
#include "devices/emulator/compiler/varied_rounding.h"
#include "devices/emulator/scheduler/kernel.h"

namespace kcheck::emulator {
namespace {

constexpr llvm::StringLiteral kStackName = "kcheck_stack_bytes";

template <typename Result>
Result Checked(llvm::Expected<Result> result) {
  if (!result) throw Unsupported("code that LLVM refuses: " + llvm::toString(result.takeError()));
  return std::forward<Result>(*result);
}

void Checked(llvm::Error error) {
  if (error) throw Unsupported("code that LLVM refuses: " + llvm::toString(std::move(error)));
}

const llvm::orc::JITTargetMachineBuilder& Host() {
  static const auto* const kHost = [] {
    llvm::InitializeNativeTarget();
    llvm::InitializeNativeTargetAsmPrinter();
    auto* host =
        new llvm::orc::JITTargetMachineBuilder(Checked(llvm::orc::JITTargetMachineBuilder::detectHost()));
    // LLVM would load each lane under a branch of its own.
    if (llvm::is_contained(host->getFeatures().getFeatures(), "+avx2"))
      host->getFeatures().AddFeature("fast-gather");
    // LLVM takes SVE for granted on a core whose design has it, though the system may have switched it off.
    if (host->getTargetTriple().isAArch64()) host->getFeatures().AddFeature("sve", false);
    host->setRelocationModel(llvm::Reloc::PIC_);
    host->setCodeModel(llvm::CodeModel::Small);
    return host;
  }();
  return *kHost;
}

std::unique_ptr<llvm::TargetMachine> MakeMachine(llvm::CodeGenOptLevel level) {
  return Checked(llvm::orc::JITTargetMachineBuilder(Host()).setCodeGenOptLevel(level).createTargetMachine());
}

// One serves all programs, in turn: setting it up takes longer than compiling a small kernel.
struct Machine {
  std::mutex mutex;
  std::unique_ptr<llvm::TargetMachine> optimising = MakeMachine(llvm::CodeGenOptLevel::Less);
  std::unique_ptr<llvm::TargetMachine> hasty = MakeMachine(llvm::CodeGenOptLevel::None);
};

// Never destroyed, like the loader below: a queue's thread may outlive main.
Machine& TheMachine() {
  static auto* const kMachine = new Machine;
  return *kMachine;
}

// Not valid where glibc has none for this processor.
llvm::sys::DynamicLibrary VectorLibrary() {
  static const auto kLibrary = llvm::sys::DynamicLibrary::getLibrary("libmvec.so.1");
  return kLibrary;
}

llvm::orc::LLJIT& Loader() {
  static auto* const kLoader = [] {
    llvm::orc::LLJIT* jit = Checked(llvm::orc::LLJITBuilder()
                                        .setJITTargetMachineBuilder(Host())
                                        .setPlatformSetUp(llvm::orc::setUpInactivePlatform)
                                        .create())
                                .release();
    llvm::orc::SymbolMap symbols;
    const auto define = [&](const llvm::Twine& name, auto* address) {
      symbols[jit->mangleAndIntern(name.str())] = {llvm::orc::ExecutorAddr::fromPtr(address),
                                                   llvm::JITSymbolFlags::Exported};
    };
    for (size_t size = 0; size < kMovers.size(); ++size) {
      if (!IsSizeOfType(size)) continue;
      define(kEnginePrefix + "Gather" + llvm::Twine(size), kMovers[size].gather);
      define(kEnginePrefix + "Scatter" + llvm::Twine(size), kMovers[size].scatter);
    }
    define(kEnginePrefix + "Wait", &Wait);
    define(kEnginePrefix + "JoinCollective", &JoinCollective);
    define(kEnginePrefix + "Print", &Print);
    define(kEnginePrefix + "RegionAt", &RegionAt);
    define(kEnginePrefix + "Track", &Track);
    define(kEnginePrefix + "TrackCopy", &TrackCopy);
    define(kEnginePrefix + "NoteFence", &NoteFence);
    define(kEnginePrefix + "ReportAccess", &ReportAccess);
    define(kEnginePrefix + "ReportWriteOnly", &ReportWriteOnly);
    define(kEnginePrefix + "ReportIndex", &ReportIndex);
    define(kEnginePrefix + "ReportLane", &ReportLane);
    define(kEnginePrefix + "ReportUninitialized", &ReportUninitialized);
    define(kEnginePrefix + "ReportMisuse", &ReportMisuse);
    define(kEnginePrefix + "ReportDoubt", &ReportDoubt);
    define(kEnginePrefix + "LoadDoubts", &LoadDoubts);
    define(kEnginePrefix + "StoreDoubts", &StoreDoubts);
    define(kEnginePrefix + "NoteBirths", &NoteBirths);
    define(kEnginePrefix + "LoadUninitialized", &LoadUninitialized);
    define(kEnginePrefix + "StoreUninitialized", &StoreUninitialized);
    define(kEnginePrefix + "CopyUninitialized", &CopyUninitialized);
    define(kEnginePrefix + "TakeUninitializedComponents", &TakeUninitializedComponents);
    define(kEnginePrefix + "NoteUninitializedComponents", &NoteUninitializedComponents);
    define(kEnginePrefix + "ReadImage", &builtins::ReadImage);
    define(kEnginePrefix + "SampleImage", &builtins::SampleImage);
    define(kEnginePrefix + "WriteImage", &builtins::WriteImage);
    define(std::string(kRoundingSeed), &RoundingSeed);
    for (const HostFunction& function : HostFunctions()) define(function.name, function.address);
    llvm::orc::JITDylib& library = jit->getMainJITDylib();
    Checked(library.define(llvm::orc::absoluteSymbols(std::move(symbols))));
    // The code generator calls these for what the processor lacks. A C program has not loaded them all.
    for (const char* name : {LIBM_SO, LIBGCC_S_SO, LIBC_SO}) {
      library.addGenerator(Checked(llvm::orc::DynamicLibrarySearchGenerator::Load(name, '\0')));
    }
    library.addGenerator(std::make_unique<llvm::orc::DynamicLibrarySearchGenerator>(VectorLibrary(), '\0'));
    return jit;
  }();
  return *kLoader;
}

class Passes {
 public:
  explicit Passes(llvm::TargetMachine* target) : builder_(target) {
    builder_.registerModuleAnalyses(modules_);
    builder_.registerCGSCCAnalyses(components_);
    builder_.registerFunctionAnalyses(functions_);
    builder_.registerLoopAnalyses(loops_);
    builder_.crossRegisterProxies(loops_, functions_, components_, modules_);
  }

  void Run(llvm::Module& module, llvm::StringRef text) {
    llvm::ModulePassManager passes;
    Checked(builder_.parsePassPipeline(passes, text));
    passes.run(module, modules_);
  }

  void Run(llvm::Function& function, llvm::StringRef text) {
    llvm::FunctionPassManager passes;
    Checked(builder_.parsePassPipeline(passes, text));
    functions_.clear();
    passes.run(function, functions_);
  }

 private:
  llvm::LoopAnalysisManager loops_;
  llvm::FunctionAnalysisManager functions_;
  llvm::CGSCCAnalysisManager components_;
  llvm::ModuleAnalysisManager modules_;
  llvm::PassBuilder builder_;
};

// A frame holds the variables, and at worst each value, perhaps in a wider form.
void AddSizeOfStack(llvm::Module& module) {
  uint64_t bytes = 0;
  for (const llvm::Function& function : module) {
    for (const llvm::Instruction& instruction : llvm::instructions(function)) {
      const auto* variable = llvm::dyn_cast<llvm::AllocaInst>(&instruction);
      llvm::Type* type = variable != nullptr ? variable->getAllocatedType() : instruction.getType();
      if (type->isSized())
        bytes += (module.getDataLayout().getTypeAllocSize(type) + 16) * (variable != nullptr ? 1 : 4);
    }
  }
  auto* size = llvm::ConstantInt::get(llvm::Type::getInt64Ty(module.getContext()), bytes);
  llvm::cast<llvm::GlobalVariable>(module.getOrInsertGlobal(kStackName, size->getType()))
      ->setInitializer(size);
}

void Verify(const llvm::Module& module) {
  std::string faults;
  llvm::raw_string_ostream stream(faults);
  if (llvm::verifyModule(module, &stream))
    throw Unsupported("code that LLVM refuses: " + faults.substr(0, 300));
}

}  // namespace

void SetHostTarget(llvm::Module& module) {
  module.setTargetTriple(Host().getTargetTriple());
  module.setDataLayout(TheMachine().optimising->createDataLayout());
}

std::string HostIdentity() {
  return Host().getCPU() + Host().getFeatures().getString() + gnu_get_libc_version();
}

bool HostHasAvx2() { return llvm::is_contained(Host().getFeatures().getFeatures(), "+avx2"); }

std::optional<VectorMaths> FindVectorMaths(llvm::StringRef name, unsigned arguments) {
  // The names are those of the vector function ABI.
  VectorMaths found = Host().getTargetTriple().isAArch64() ? VectorMaths{"_ZGVnN2", 2}
                      : HostHasAvx2()                      ? VectorMaths{"_ZGVdN4", 4}
                                                           : VectorMaths{"_ZGVbN2", 2};
  found.symbol += std::string(arguments, 'v') + "_" + name.str();
  return VectorLibrary().getAddressOfSymbol(found.symbol.c_str()) != nullptr ? std::optional(found)
                                                                             : std::nullopt;
}

void RunPasses(llvm::Function& function, llvm::StringRef passes) { Passes(nullptr).Run(function, passes); }

void Optimise(llvm::Module& module, llvm::StringRef passes) {
  Verify(module);
  const std::lock_guard lock(TheMachine().mutex);
  Passes(TheMachine().optimising.get()).Run(module, passes);
}

std::string EmitObject(llvm::Module& module, bool optimised) {
  Verify(module);
  AddSizeOfStack(module);
  Machine& machine = TheMachine();
  const std::lock_guard lock(machine.mutex);
  llvm::TargetMachine& target = optimised ? *machine.optimising : *machine.hasty;
  return Checked(llvm::orc::SimpleCompiler(target)(module))->getBuffer().str();
}

std::shared_ptr<void> LoadObject(llvm::StringRef object, KernelCode& code) {
  static std::atomic<uint64_t> count = 0;
  llvm::orc::LLJIT& jit = Loader();
  llvm::orc::JITDylib& library = jit.getExecutionSession().createBareJITDylib(std::to_string(count++));
  std::shared_ptr<llvm::orc::JITDylib> owner(&library, [](llvm::orc::JITDylib* loaded) {
    llvm::consumeError(loaded->getExecutionSession().removeJITDylib(*loaded));
  });
  library.addToLinkOrder(jit.getMainJITDylib());
  Checked(jit.addObjectFile(library, llvm::MemoryBuffer::getMemBufferCopy(object)));
  code.run = Checked(jit.lookup(library, kRunName)).toPtr<decltype(code.run)>();
  code.stack_bytes = *Checked(jit.lookup(library, kStackName)).toPtr<const uint64_t*>();
  return owner;
}

}  // namespace kcheck::emulator
