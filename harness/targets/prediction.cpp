#include "harness/targets/prediction.h"

#include <fmt/format.h>

#include <algorithm>

#include "core/error.h"
#include "core/features.h"
#include "core/text.h"
#include "devices/compilers/clang.h"
#include "devices/compilers/vendor.h"
#include "harness/diagnosis/causes.h"
#include "harness/diagnosis/experiments.h"
#include "harness/diagnosis/invalid_launch.h"
#include "harness/diagnosis/limits.h"
#include "harness/diagnosis/messages.h"

namespace kcheck {
namespace {

Verdict AsRisk(Verdict verdict) {
  verdict.status = Status::kRisk;
  return verdict;
}

std::optional<Verdict> FindMissingLanguage(const Job& job, const Profile& board) {
  const int wanted = RequestedLanguage(job.options);
  const int api = VersionNumber(board.version);
  const int language = VersionNumber(board.opencl_c_version);
  if (wanted <= (language != 0 ? language : std::min(api != 0 ? api : 120, 120)) || wanted == api)
    return std::nullopt;
  const std::string message =
      fmt::format("the options ask for OpenCL C {}.{}", wanted / 100, wanted / 10 % 10);
  // An OpenCL 3.0 device reports the last version that it has all of, and may take later ones.
  if ((language != 0 && api < 300) || (api != 0 && api < wanted)) {
    const std::string& has = language != 0 ? board.opencl_c_version : board.version;
    return Failure(Cause::kMissingFeature, message + ", and the device has " + has, "language version");
  }
  return AsRisk(Failure(Cause::kMissingFeature, message + ", which the device is not known to have",
                        "language version"));
}

// A source that builds only with more features than the board has is short of one; it is not wrong.
Verdict JudgeFrontEnd(const Job& job, const Outcome& outcome, const Profile& board) {
  Verdict verdict = Judge(job, outcome, board, [&](const Job& part) {
    return InspectSource(part, board, Features::kPossible).outcome;
  });
  if (outcome.end != Outcome::End::kRefused) return verdict;
  const bool portable = InspectSource(job, board, Features::kAll).outcome.clean();
  if (portable) {
    verdict.signature.replace(0, verdict.signature.find(':'), Name(Cause::kMissingFeature));
    verdict.cause = Cause::kMissingFeature;
  }
  return verdict;
}

// What clang finds, as the board's front end.
struct FrontEnd {
  std::optional<Verdict> fault;  // A failure, an error or a risk.
  bool built = false;
  std::vector<KernelFigures> kernels;
};

// Nothing where the emulator refuses it too, or needs a feature that the board is not known to have.
std::optional<FrontEnd> AskEmulator(const Job& job, const Experiment& emulator) {
  Outcome outcome = emulator({.source = job.source, .options = job.options});
  if (outcome.assumed_features) return std::nullopt;
  if (!outcome.unsupported.empty()) return FrontEnd{SkipForLack(outcome.unsupported)};
  if (!outcome.clean()) return std::nullopt;
  return FrontEnd{.built = true, .kernels = std::move(outcome.kernels)};
}

FrontEnd RunFrontEnd(const Job& job, const Profile& board, const Experiment& emulator) {
  FrontEnd front;
  Inspection inspection = InspectSource(job, board, Features::kKnown);
  if (inspection.outcome.end == Outcome::End::kRefused) {
    if (auto emulated = emulator ? AskEmulator(job, emulator) : std::nullopt) return std::move(*emulated);
    const Verdict refusal = Judge(job, inspection.outcome, board);
    inspection = InspectSource(job, board, Features::kPossible);
    front.fault =
        AsRisk(Failure(Cause::kMissingFeature, "it needs a feature that the device is not known to have",
                       Gist(refusal.message)));
    front.fault->details = {refusal.message};
  }
  if (!inspection.outcome.clean()) return {JudgeFrontEnd(job, inspection.outcome, board)};
  if (inspection.first_long) {
    const bool lacking = HasLong(board) == false;
    const Verdict verdict =
        Failure(Cause::kMissingFeature,
                fmt::format("64-bit integers, line {}; the device {} cles_khr_int64", *inspection.first_long,
                            lacking ? "lacks" : "is not known to have"),
                "long");
    front.fault = lacking ? verdict : AsRisk(verdict);
  }
  front.built = true;
  front.kernels = std::move(inspection.outcome.kernels);
  return front;
}

// A compiler's count replaces the estimate, and its local memory ours where it is more.
void AddCompilersFigures(const VendorBuild& build, std::vector<KernelFigures>& kernels) {
  const std::vector<KernelFigures> reported = FiguresInLog(build.outcome.build_log);
  for (KernelFigures& kernel : kernels) {
    const KernelFigures* own = FiguresOf(reported, kernel.kernel);
    if (own == nullptr && kernels.size() == 1) own = FiguresOf(reported, "");
    if (own == nullptr) continue;
    kernel.local_bytes = std::max(kernel.local_bytes, own->local_bytes);
    kernel.spill_bytes = own->spill_bytes;
    kernel.private_bytes = own->private_bytes;
    if (!own->registers) continue;
    kernel.registers = own->registers;
    kernel.registers_estimated = !build.own_target;
  }
}

std::string DescribeFigures(const KernelFigures& kernel) {
  std::string text = kernel.kernel + ": ";
  if (!kernel.registers_estimated) text += Counted(kernel.registers.value_or(0), "register") + ", ";
  if (kernel.spill_bytes) text += WithCommas(*kernel.spill_bytes) + " bytes spilled, ";
  return text + WithCommas(kernel.local_bytes.value_or(0)) + " bytes of local memory";
}

std::optional<Verdict> FindRegisterPressure(const Job& job, const std::vector<KernelFigures>& kernels,
                                            const Profile& board) {
  constexpr int64_t kMostRegisters = 255;  // Of any device with a rule.
  std::optional<Verdict> found;
  for (const KernelFigures& kernel : kernels) {
    int64_t size = kernel.required_local.empty() ? 0 : ElementCount(kernel.required_local);
    bool launched = job.launches.empty();
    for (const Launch& launch : job.launches) {
      if (FiguresOf(kernels, launch.kernel) != &kernel) continue;
      launched = true;
      size = std::max(size, GroupSize(launch));
    }
    const int64_t registers = std::min(kernel.registers.value_or(0), kMostRegisters);
    const int64_t fit = WorkItemsFor(registers, board).value_or(size);
    if (!launched || size <= fit) continue;
    if (!kernel.registers_estimated) {
      Verdict verdict = RegisterShortfall(kernel.kernel, size, fit);
      verdict.details = {fmt::format("the compiler gives each work-item {}", Counted(registers, "register"))};
      return verdict;
    }
    if (found) continue;
    const int64_t sure = WorkItemsFor(kMostRegisters, board).value_or(fit);
    found = AsRisk(RegisterShortfall(kernel.kernel, size, sure));
    found->message =
        fmt::format("registers, a work-group of {} may be too large for this kernel; {} is sure to launch",
                    WithCommas(size), WithCommas(sure));
    found->details = {fmt::format("an estimated {} of {} bytes for each work-item leave room for {}",
                                  Counted(registers, "register"), board.register_bytes, WithCommas(fit))};
  }
  return found;
}

std::optional<Verdict> FindUnknownKernel(const Job& job, const std::vector<KernelFigures>& kernels) {
  std::vector<std::string> names;
  names.reserve(kernels.size());
  for (const KernelFigures& kernel : kernels) names.push_back(kernel.kernel);
  for (const Launch& launch : job.launches) {
    if (FiguresOf(kernels, launch.kernel) != nullptr || (launch.kernel.empty() && job.build_only())) continue;
    return Failure(Cause::kBuildError,
                   launch.kernel.empty()
                       ? "the source does not have exactly one kernel: name one with `kernel:`"
                       : UnknownName("kernel", launch.kernel, names),
                   "no such kernel");
  }
  return std::nullopt;
}

// The first failure, or else the first risk, or else a pass.
Verdict HoldAgainstLimits(const Job& job, const FrontEnd& front, const Profile& board) {
  const Needs needs = NeedsOf(job, front.kernels, board);
  Verdict verdict;
  for (const std::optional<Verdict>& found :
       {FindMissingLanguage(job, board), front.fault, FindShortfall(needs, board),
        front.built ? FindUnknownKernel(job, front.kernels) : std::nullopt,
        FindInvalidLaunch(job, front.kernels, board), FindRegisterPressure(job, front.kernels, board),
        FindUncertainNeed(needs)}) {
    if (!found) continue;
    if (verdict.succeeded() || (verdict.status == Status::kRisk && found->status != Status::kRisk))
      verdict = *found;
  }
  if (verdict.succeeded() && !board.register_steps.empty() &&
      std::ranges::any_of(front.kernels, [](const KernelFigures& kernel) { return !kernel.registers; })) {
    verdict.details.emplace_back("its registers were not estimated, since clang does not know its built-ins");
  }
  verdict.evidence = Evidence::kPredicted;
  verdict.usage = UsageOf(needs);
  return verdict;
}

Verdict PredictWithCompiler(const Job& job, FrontEnd front, const Profile& board,
                            const OfflineCompiler& compiler) {
  // ptxas and amdgcn are reached through clang; any other compiler has the last word on its own language.
  const bool through_clang = compiler.tool == "ptxas" || compiler.tool == "amdgcn";
  if (through_clang && !front.built) return HoldAgainstLimits(job, front, board);
  std::vector<std::string> names;
  names.reserve(front.kernels.size());
  for (const KernelFigures& kernel : front.kernels) names.push_back(kernel.kernel);
  VendorBuild build = BuildWithVendor(job, board, names);
  if (!build.obstacle.empty()) {
    Verdict verdict = HoldAgainstLimits(job, front, board);
    if (verdict.failed() || compiler.optional) return verdict;
    return {.status = Status::kSkip, .message = build.obstacle};
  }
  AddCompilersFigures(build, front.kernels);
  build.outcome.kernels = front.kernels;
  if (!build.outcome.clean()) {
    Verdict refusal = Judge(job, build.outcome, board, [&](const Job& part) {
      std::vector<std::string> kept;
      for (const KernelFigures& kernel : InspectSource(part, board, Features::kPossible).outcome.kernels) {
        kept.push_back(kernel.kernel);
      }
      return BuildWithVendor(part, board, kept).outcome;
    });
    // A compiler may allow more than the driver does, and then names too few kernels and too high a limit.
    Verdict stricter = HoldAgainstLimits(job, front, board);
    if (stricter.cause != refusal.cause || !stricter.limit || stricter.limit >= refusal.limit) return refusal;
    for (const Complaint& complaint : FindComplaints(refusal.log)) stricter.details.push_back(complaint.line);
    stricter.log = std::move(refusal.log);
    return stricter;
  }
  if (!front.built) {
    front.fault = AsRisk(Failure(
        Cause::kOutOfResources,
        "the vendor's compiler takes it but clang does not, so its needs are not known", "needs not known"));
  } else if (!through_clang) {
    front.fault.reset();
  }
  Verdict verdict = HoldAgainstLimits(job, front, board);
  verdict.log = build.outcome.build_log;
  if (!verdict.succeeded()) return verdict;
  for (const KernelFigures& kernel : front.kernels) verdict.details.push_back(DescribeFigures(kernel));
  if (!compiler.optional) {
    verdict.status = Status::kBuilt;
    verdict.evidence = Evidence::kObserved;
  }
  return verdict;
}

}  // namespace

bool IsCompileOnly(const Profile& board) {
  FindClang();
  if (!board.compiler || board.compiler->optional) return false;
  if (const auto missing = MissingPart(*board.compiler)) throw ToolError(board.name + ": " + *missing);
  return true;
}

Verdict Predict(const Job& job, const Profile& board, const Experiment& emulator) {
  // A vendor's compiler knows its own functions.
  const FrontEnd front = RunFrontEnd(job, board, board.compiler ? nullptr : emulator);
  if (!board.compiler) return HoldAgainstLimits(job, front, board);
  const std::optional<std::string> missing = MissingPart(*board.compiler);
  if (!missing) return PredictWithCompiler(job, front, board, *board.compiler);
  if (!board.compiler->optional) return {.status = Status::kError, .message = *missing};
  Verdict verdict = HoldAgainstLimits(job, front, board);
  verdict.details.push_back("the vendor's compiler was not asked, as " + *missing);
  return verdict;
}

std::optional<Verdict> PredictFromSizes(const Job& job, const Profile& board) {
  Verdict verdict = HoldAgainstLimits(job, {}, board);
  return verdict.failed() ? std::optional(std::move(verdict)) : std::nullopt;
}

Job AsOnBoard(const Job& job, const Profile& board, const Profile& cpu) {
  Job changed = job;
  changed.source = FeatureMacros(board, cpu.extensions.value_or(std::vector<std::string>{})) + job.source;
  // Without fp64, a literal such as 0.1 is a float.
  if (HasExtension(board, "cl_khr_fp64") == false) changed.options += " -cl-single-precision-constant";
  return changed;
}

}  // namespace kcheck
