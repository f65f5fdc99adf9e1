// Programs: compiling, linking, binaries and launches.
#include <CL/cl.h>
#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/Bitcode/BitcodeWriter.h>
#include <llvm/IR/DiagnosticInfo.h>
#include <llvm/IR/DiagnosticPrinter.h>
#include <llvm/Linker/Linker.h>

#include <atomic>
#include <filesystem>
#include <mutex>

#include "core/cache_entry.h"
#include "core/features.h"
#include "core/profile_json.h"
#include "core/text.h"
#include "devices/emulator/compiler/binary.h"
#include "devices/emulator/compiler/cache.h"
#include "devices/emulator/compiler/callees.h"
#include "devices/emulator/compiler/flatten.h"
#include "devices/emulator/compiler/forbidden_trait.h"
#include "devices/emulator/compiler/front_end.h"
#include "devices/emulator/compiler/kernel_compiler.h"
#include "devices/emulator/compiler/link_checks.h"
#include "devices/emulator/compiler/on_chip_constants.h"
#include "devices/emulator/compiler/signatures.h"
#include "devices/emulator/compiler/source_lines.h"
#include "devices/emulator/compiler/varied_rounding.h"
#include "devices/emulator/pulse.h"
#include "devices/emulator/scheduler/float_mode.h"

namespace kcheck::emulator {
namespace {

using Status = BuildResult::Status;

struct Code {
  std::unique_ptr<llvm::LLVMContext> context = std::make_unique<llvm::LLVMContext>();
  std::unique_ptr<llvm::Module> module;
};

bool IsKernel(const llvm::Function& function) {
  return function.getCallingConv() == llvm::CallingConv::SPIR_KERNEL && !function.isDeclaration();
}

class CompiledProgram final : public Program {
 public:
  CompiledProgram(const Profile& board, Kind kind, Code code, Objects objects = {})
      : kind_(kind), identity_(BinaryIdentity(board)), code_(std::move(code)), objects_(std::move(objects)) {
    const int64_t config = board.single_fp_config.value_or(CL_FP_DENORM | CL_FP_ROUND_TO_NEAREST);
    arithmetic_ = {.flushes_denormals = (config & CL_FP_DENORM) == 0,
                   .flushes_halves = (board.half_fp_config.value_or(CL_FP_DENORM) & CL_FP_DENORM) == 0,
                   .rounds_to_zero = (config & CL_FP_ROUND_TO_NEAREST) == 0};
    if (kind != Kind::kExecutable) return;
    variables_ = AllocateVariables(*code_.module);
    for (const llvm::Function& function : *code_.module) {
      if (IsKernel(function)) kernels_.push_back(SignatureOf(function));
    }
    compilers_.resize(kernels_.size());
  }

  Kind kind() const override { return kind_; }
  const std::vector<KernelSignature>& kernels() const override { return kernels_; }
  size_t global_variable_bytes() const override { return variables_.global_bytes; }

  std::string Bitcode() const {
    const std::lock_guard lock(mutex_);
    std::string bitcode;
    llvm::raw_string_ostream stream(bitcode);
    // The order of uses decides the code that the passes make, by which saved machine code is found.
    llvm::WriteBitcodeToFile(*code_.module, stream, /*ShouldPreserveUseListOrder=*/true);
    return bitcode;
  }

  std::string Binary() const override {
    Saved saved{.kind = kind_, .bitcode = Bitcode()};
    const std::lock_guard lock(mutex_);
    saved.objects = objects_;
    return Pack(identity_, saved);
  }

  LaunchResult Launch(size_t index, std::span<const Argument> arguments, const Range& range) override {
    try {
      KernelCompiler& compiler = CompilerOf(index);
      if (varies_rounding_) SeedRounding(launches_++);
      const auto compile = [&](const std::vector<RegionMode>& modes, Tier tier,
                               Twin twin) -> const KernelCode& {
        const std::lock_guard lock(mutex_);
        const SteadyPulse pulse;
        const FloatMode mode(false, false);  // LLVM folds some constants with the host's arithmetic.
        return compiler.Compile(modes, tier, twin, range, objects_);
      };
      const auto locate = [&](const Site& site) {
        const std::lock_guard lock(mutex_);
        return source_lines_.Locate(static_cast<const llvm::DILocation*>(site.location));
      };
      LaunchResult result = RunKernel(
          {compiler.plan(), variables_.storage, compile, locate, compiler.history}, arguments, range);
      const std::lock_guard lock(mutex_);
      if (!result.findings.empty() || !result.uninitialized_stores.empty())
        result.sources = source_lines_.cited();
      return result;
    } catch (const Unsupported& lack) {
      return {.unsupported = lack.what()};
    }
  }

 private:
  KernelCompiler& CompilerOf(size_t index) {
    const std::lock_guard lock(mutex_);
    if (!compilers_[index]) {
      const SteadyPulse pulse;
      compilers_[index] =
          std::make_unique<KernelCompiler>(*code_.module, kernels_[index], variables_, arithmetic_);
    }
    return *compilers_[index];
  }

  Kind kind_;
  std::string identity_;
  Arithmetic arithmetic_;
  mutable std::mutex mutex_;  // For the LLVM context and all that lives in it.
  Code code_;
  SourceLines source_lines_{*code_.module};
  Objects objects_;
  Variables variables_;
  const bool varies_rounding_ = code_.module->getFunction(kRoundingSeed) != nullptr;
  std::atomic<uint64_t> launches_ = 0;
  std::vector<KernelSignature> kernels_;
  std::vector<std::unique_ptr<KernelCompiler>> compilers_;
};

BuildResult Failure(Status status, std::string log) {
  return {.status = status, .log = std::move(log) + "\n"};
}

BuildResult Lacking(const std::string& what, const std::string& log) {
  return {
      .status = Status::kUnsupported, .log = log + "the emulator lacks " + what + "\n", .unsupported = what};
}

BuildResult Finish(const Profile& board, Program::Kind kind, Code code, const std::string& log) {
  try {
    if (kind == Program::Kind::kExecutable) {
      GiveOnChipConstantsToWorkItems(*code.module);
      DefineBuiltins(*code.module);
      for (const llvm::Function& function : *code.module) {
        const std::string error = IsKernel(function) ? RefuseUndefinedAndRecursive(function) : "";
        if (!error.empty()) return Failure(Status::kFailed, log + error);
      }
    }
    return {.status = Status::kBuilt,
            .log = log,
            .program = std::make_shared<CompiledProgram>(board, kind, std::move(code))};
  } catch (const Unsupported& lack) {
    return Lacking(lack.what(), log);
  }
}

BuildResult FromSource(const Profile& board, std::string_view source, std::string_view text,
                       const Headers& headers, Program::Kind kind) {
  const SteadyPulse pulse;
  const BuildOptions options = ReadOptions(board, text);
  if (!options.error.empty()) return Failure(Status::kBadOptions, "error: " + options.error);
  if (!options.lack.empty()) return Lacking(options.lack, "");
  Code code;
  Parsed parsed = RunFrontEnd(*code.context, board, source, text, headers);
  if (!parsed.unsupported.empty()) return Lacking(parsed.unsupported, parsed.log);
  if (!parsed.module) return {.log = parsed.log};
  code.module = std::move(parsed.module);
  if (const std::string error = MarkKernels(*code.module, board, options); !error.empty()) {
    return Failure(Status::kFailed, parsed.log + "error: " + error);
  }
  if (const std::string error = HasLong(board) == false ? RefuseLong(*code.module) : ""; !error.empty()) {
    return Failure(Status::kFailed, parsed.log + error);
  }
  if (const std::string error = board.image_support == 0 ? RefuseImageFunctions(*code.module) : "";
      !error.empty())
    return Failure(Status::kFailed, parsed.log + error);
  for (llvm::Function& function : *code.module) {
    // C's `inline` alone promises a definition elsewhere, but GPU compilers inline everything.
    if (function.hasAvailableExternallyLinkage()) function.setLinkage(llvm::GlobalValue::InternalLinkage);
  }
  if (options.varied_rounding) VaryRounding(*code.module, *options.varied_rounding);
  if (options.forbidden_trait) ForbidTrait(*code.module, *options.forbidden_trait);
  StateAlignmentOfCasts(*code.module);
  KeepSource(*code.module, source, headers);
  return Finish(board, kind, std::move(code), parsed.log);
}

std::unique_ptr<llvm::Module> ReadBitcode(llvm::LLVMContext& context, const std::string& bitcode) {
  auto module = llvm::parseBitcodeFile(llvm::MemoryBufferRef(bitcode, "program"), context);
  if (module) return std::move(*module);
  llvm::consumeError(module.takeError());
  return nullptr;
}

}  // namespace

BuildResult Build(const Profile& board, std::string_view source, std::string_view options) {
  const auto build = [&] { return FromSource(board, source, options, {}, Program::Kind::kExecutable); };
  if (!HasCache() || MayDependOnOutside(source) || MayDependOnOutside(options)) return build();
  std::error_code ignored;
  const std::string key =
      Join({ProfileToJson(board), std::filesystem::current_path(ignored), std::string(options), Hash(source)},
           {"\0", 1});
  // The log, a zero and the binary.
  if (const std::optional<std::string> kept = FindInCache(key)) {
    const size_t end = kept->find('\0');
    if (auto program = LoadBinary(board, std::string_view(*kept).substr(end + 1)))
      return {.status = Status::kBuilt, .log = kept->substr(0, end), .program = std::move(program)};
  }
  BuildResult built = build();
  if (built.program) KeepInCache(key, built.log + '\0' + built.program->Binary());
  return built;
}

BuildResult Compile(const Profile& board, std::string_view source, std::string_view options,
                    const Headers& headers) {
  return FromSource(board, source, options, headers, Program::Kind::kObject);
}

BuildResult BuildBinary(const Profile& board, std::shared_ptr<Program> loaded, std::string_view text) {
  const BuildOptions options = ReadOptions(board, text);
  if (!options.error.empty()) return Failure(Status::kBadOptions, "error: " + options.error);
  if (loaded->kind() != Program::Kind::kExecutable) return Link(board, std::array{std::move(loaded)}, "");
  return {.status = Status::kBuilt, .program = std::move(loaded)};
}

BuildResult Link(const Profile& board, std::span<const std::shared_ptr<Program>> inputs,
                 std::string_view text) {
  const BuildOptions options = ReadLinkOptions(board, text);
  if (!options.error.empty()) return Failure(Status::kBadOptions, "error: " + options.error);
  if (!options.lack.empty()) return Lacking(options.lack, "");
  Code code;
  std::string log;
  // Without a handler, LLVM ends the process on a name that is defined twice.
  code.context->setDiagnosticHandlerCallBack(
      [](const llvm::DiagnosticInfo* diagnostic, void* to) {
        llvm::raw_string_ostream stream(*static_cast<std::string*>(to));
        llvm::DiagnosticPrinterRawOStream printer(stream);
        diagnostic->print(printer);
        stream << '\n';
      },
      &log);
  for (const std::shared_ptr<Program>& input : inputs) {
    std::unique_ptr<llvm::Module> module =
        ReadBitcode(*code.context, static_cast<const CompiledProgram&>(*input).Bitcode());
    if (!code.module) {
      code.module = std::move(module);
    } else if (!module || llvm::Linker::linkModules(*code.module, std::move(module))) {
      return {.log = "error: " + log};
    }
  }
  code.context->setDiagnosticHandlerCallBack(nullptr);
  if (!code.module) return Failure(Status::kFailed, "error: there is nothing to link");
  MarkKernels(*code.module, board, options);
  return Finish(board, options.create_library ? Program::Kind::kLibrary : Program::Kind::kExecutable,
                std::move(code), log);
}

std::shared_ptr<Program> LoadBinary(const Profile& board, std::string_view binary) {
  std::optional<Saved> saved = Unpack(BinaryIdentity(board), binary);
  if (!saved) return nullptr;
  Code code;
  code.module = ReadBitcode(*code.context, saved->bitcode);
  if (!code.module) return nullptr;
  return std::make_shared<CompiledProgram>(board, saved->kind, std::move(code), std::move(saved->objects));
}

}  // namespace kcheck::emulator
