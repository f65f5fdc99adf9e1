#include "harness/targets/prediction.h"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "core/build_options.h"
#include "core/error.h"
#include "core/features.h"
#include "core/source_tokens.h"
#include "core/text.h"
#include "devices/compilers/clang.h"
#include "devices/compilers/quirks.h"
#include "devices/compilers/vendor.h"
#include "devices/front_end/dialect_names.h"
#include "harness/diagnosis/causes.h"
#include "harness/diagnosis/invalid_launch.h"
#include "harness/diagnosis/limits.h"
#include "harness/diagnosis/messages.h"
#include "harness/targets/registers.h"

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

std::optional<Verdict> FindMissingRounding(const Job& job, const Profile& board) {
  const std::optional<bool> rounds = RoundsDivision(board);
  if (rounds == true || std::ranges::count(SplitOptions(job.options), kRoundedDivision) == 0)
    return std::nullopt;
  Verdict verdict = Failure(Cause::kMissingFeature,
                            fmt::format("the options have {}, which the device {}", kRoundedDivision,
                                        rounds.has_value() ? "does not offer" : "is not known to offer"),
                            "rounded division");
  if (std::ranges::count(board.assumed, "single_fp_config") > 0)
    verdict.details = {"the profile's single_fp_config is assumed"};
  return rounds.has_value() ? verdict : AsRisk(verdict);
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
  std::vector<LaunchWork> work;
};

std::optional<Verdict> AsRisk(const std::optional<Quirk>& quirk) {
  if (!quirk) return std::nullopt;
  Verdict verdict = AsRisk(Failure(
      quirk->cause, quirk->place + (quirk->place.empty() ? "" : ": ") + quirk->message, quirk->message));
  verdict.details = {"clang accepts it; the fault is reported in " + quirk->report};
  return verdict;
}

// Nothing where the emulator refuses it too, or needs a feature that the board is not known to have.
std::optional<FrontEnd> AskEmulator(const Job& job, const Experiment& emulator) {
  Outcome outcome = emulator({.source = job.source, .options = job.options});
  if (outcome.assumed_features) return std::nullopt;
  if (!outcome.unsupported.empty()) return FrontEnd{SkipForLack(outcome.unsupported)};
  if (!outcome.clean()) return std::nullopt;
  return FrontEnd{.built = true, .kernels = std::move(outcome.kernels)};
}

FrontEnd RunFrontEnd(const Job& job, const Profile& board, const Experiment& emulator,
                     const std::string& options) {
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
  if (!front.fault) front.fault = AsRisk(FindQuirk(job, board, options, inspection.remarks));
  front.built = true;
  front.work = std::move(inspection.work);
  front.kernels = std::move(inspection.outcome.kernels);
  return front;
}

// A compiler's local memory replaces ours where it is more.
void AddCompilersFigures(const VendorBuild& build, std::vector<KernelFigures>& kernels) {
  const std::vector<KernelFigures> reported =
      build.outcome.kernels.empty() ? FiguresInLog(build.outcome.build_log) : build.outcome.kernels;
  for (KernelFigures& kernel : kernels) {
    const KernelFigures* own = FiguresOf(reported, kernel.kernel);
    if (own == nullptr && kernels.size() == 1) own = FiguresOf(reported, "");
    if (own == nullptr) continue;
    kernel.local_bytes = std::max(kernel.local_bytes, own->local_bytes);
    kernel.spill_bytes = own->spill_bytes;
    kernel.private_bytes = own->private_bytes;
    kernel.max_work_group_size = own->max_work_group_size;
    kernel.registers = own->registers;
    kernel.registers_from = build.own_target ? "" : "ptxas for a later GPU";
  }
}

std::string DescribeFigures(const KernelFigures& kernel) {
  std::string text = kernel.kernel + ": ";
  if (kernel.registers && kernel.registers_from.empty())
    text += Counted(*kernel.registers, "register") + ", ";
  if (kernel.spill_bytes) text += WithCommas(*kernel.spill_bytes) + " bytes spilled, ";
  return text + WithCommas(kernel.local_bytes.value_or(0)) + " bytes of local memory";
}

// NVIDIA's OpenCL compiler adds a word of its own to a kernel's local memory. The way through clang does not.
std::optional<Verdict> FindNoRoomForCompiler(const Needs& needs, const Profile& board) {
  constexpr int64_t kAddedBytes = 4;
  if (!Contains(board.vendor, "NVIDIA")) return std::nullopt;
  Needs local = Only(needs, Cause::kLocalMemory);
  for (Need& need : local) {
    need.needed += kAddedBytes;
    need.details.push_back(fmt::format("NVIDIA's compiler adds {} bytes of its own", kAddedBytes));
  }
  const std::optional<Verdict> verdict = FindShortfall(local, board);
  return verdict ? std::optional(AsRisk(*verdict)) : std::nullopt;
}

// No GPU does more than its peak, nor more than one operation of a work-item in a cycle.
std::optional<Verdict> FindLongLaunch(const Job& job, const FrontEnd& front, const Profile& board) {
  const auto clock = board.hints.find("max_clock_frequency");
  // Adreno's driver reports 1 MHz.
  const double hertz =
      1e6 * (clock != board.hints.end() && clock->second >= 100 ? static_cast<double>(clock->second) : 1000);
  const double allowed = static_cast<double>(board.watchdog_milliseconds.value_or(0)) / 1000;
  for (size_t i = 0; i < front.work.size(); ++i) {
    const double items =
        std::accumulate(job.launches[i].global.begin(), job.launches[i].global.end(), 1.0,
                        [](double product, int64_t size) { return product * static_cast<double>(size); });
    const double all = front.work[i].each * items, alone = front.work[i].longest / hertz;
    const double together = board.peak_megaflops ? all / 1e6 / static_cast<double>(*board.peak_megaflops) : 0;
    if (std::max(alone, together) <= allowed) continue;
    const KernelFigures* kernel = FiguresOf(front.kernels, job.launches[i].kernel);
    Verdict verdict = AsRisk(Failure(
        Cause::kTimeout,
        fmt::format("the launch takes at least {:.3g} s, and the driver's watchdog may end it after {:g} s",
                    std::max(alone, together), allowed),
        "watchdog", kernel != nullptr ? kernel->kernel : ""));
    verdict.details = {
        alone > together
            ? fmt::format("one work-item does {:.2g} operations, one after another", front.work[i].longest)
            : fmt::format("it does {:.2g} operations, at {} million a second at best", all,
                          WithCommas(board.peak_megaflops.value_or(0))),
        "split it into several launches; it was not run"};
    return verdict;
  }
  return std::nullopt;
}

std::optional<Verdict> FindUnknownKernel(const Job& job, const std::vector<KernelFigures>& kernels) {
  std::vector<std::string> names;
  names.reserve(kernels.size());
  for (const KernelFigures& kernel : kernels) names.push_back(kernel.kernel);
  for (const Launch& launch : job.launches) {
    if (FiguresOf(kernels, launch.kernel) != nullptr || (launch.kernel.empty() && job.build_only())) continue;
    if (launch.kernel.empty() && !kernels.empty()) return KernelNotNamed();
    return Failure(
        Cause::kBuildError,
        launch.kernel.empty() ? "the source has no kernel" : UnknownName("kernel", launch.kernel, names),
        "no such kernel");
  }
  return std::nullopt;
}

// The first failure, or else the first risk, or else a pass.
Verdict HoldAgainstLimits(const Job& job, const FrontEnd& front, const Profile& board) {
  const Needs needs = NeedsOf(job, front.kernels, board);
  Verdict verdict;
  for (const std::optional<Verdict>& found :
       {FindMissingLanguage(job, board), FindMissingRounding(job, board), front.fault,
        FindShortfall(needs, board), front.built ? FindUnknownKernel(job, front.kernels) : std::nullopt,
        FindInvalidLaunch(job, front.kernels, board), FindLongLaunch(job, front, board),
        FindNoRoomForCompiler(needs, board), FindUncertainNeed(needs)}) {
    if (!found) continue;
    if (verdict.succeeded() || (verdict.status == Status::kRisk && found->status != Status::kRisk))
      verdict = *found;
  }
  // Counting them may take another compiler, and then gives a risk at most.
  if (verdict.succeeded() || (verdict.status == Status::kRisk && board.compiler)) {
    Verdict registers = HoldAgainstRegisters(job, front.kernels, board);
    if (verdict.succeeded() || registers.failed()) verdict = std::move(registers);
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
  } else if (!through_clang && front.fault && front.fault->cause != Cause::kWrongResult) {
    // A build that succeeds refutes any doubt but a miscompilation.
    front.fault.reset();
  }
  Verdict verdict = HoldAgainstLimits(job, front, board);
  verdict.log = build.outcome.build_log;
  if (verdict.succeeded() || verdict.cause == Cause::kRegisters)
    verdict.details.insert(verdict.details.end(), build.notes.begin(), build.notes.end());
  if (!verdict.succeeded()) return verdict;
  for (const KernelFigures& kernel : build.notes.empty() ? front.kernels : std::vector<KernelFigures>())
    verdict.details.push_back(DescribeFigures(kernel));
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

Verdict Predict(const Job& job, const Profile& board, const Experiment& emulator,
                const std::string& options) {
  const std::optional<std::string> missing = board.compiler ? MissingPart(*board.compiler) : std::nullopt;
  // A vendor's compiler knows its own functions.
  const bool asks_vendor = board.compiler && !(missing && board.compiler->optional);
  const FrontEnd front = RunFrontEnd(job, board, asks_vendor ? nullptr : emulator, options);
  if (job.build_only() && front.built && !front.fault && front.kernels.empty() &&
      !FindKernels(job.source).empty())
    return SkipForNoKernel();
  if (!board.compiler) return HoldAgainstLimits(job, front, board);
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
