#include "harness/diagnosis/causes.h"

#include <CL/cl.h>
#include <fmt/format.h>

#include <algorithm>

#include "core/process.h"
#include "core/text.h"
#include "harness/diagnosis/culprits.h"
#include "harness/diagnosis/experiments.h"
#include "harness/diagnosis/invalid_launch.h"
#include "harness/diagnosis/limits.h"
#include "harness/diagnosis/messages.h"

namespace kcheck {
namespace {

using End = Outcome::End;

std::string WholeLog(const Outcome& outcome) {
  const bool both = !outcome.build_log.empty() && !outcome.log.empty();
  return outcome.build_log + (both ? "\n" : "") + outcome.log;
}

std::string DescribeEnd(const Outcome& outcome) {
  if (outcome.end == End::kRefused) return DescribeRefusal(outcome);
  return Describe(outcome.exit());
}

std::string KernelUnderWay(const Job& job, const Outcome& outcome) {
  const int launch = job.launches.size() == 1 ? 0 : outcome.launch;
  if (launch < 0 || launch >= std::ssize(job.launches)) return {};
  const KernelFigures* figures = FiguresOf(outcome.kernels, job.launches[launch].kernel);
  return figures != nullptr ? figures->kernel : job.launches[launch].kernel;
}

Verdict DeviceError(const Outcome& outcome) {
  const std::vector<std::string_view> lines = SplitLines(Trim(outcome.log));
  if (outcome.end == End::kLost) {
    return {.status = Status::kError,
            .left_out = !outcome.unsupported.empty(),
            .message = lines.empty() ? "the device was lost" : Printable(lines[0])};
  }
  return {.status = Status::kError,
          .message = fmt::format("the driver failed in {}: {}", Name(outcome.phase), DescribeEnd(outcome))};
}

Verdict JudgeFaults(const Job& job, const Outcome& outcome) {
  const auto first = [&](int64_t BufferFault::*count) -> const BufferFault* {
    for (const BufferFault& fault : outcome.faults) {
      if (fault.*count > 0) return &fault;
    }
    return nullptr;
  };
  const auto place = [](const Buffer& buffer, int64_t index) {
    return ToString(Coordinates(buffer.type.shape, index));
  };
  if (const BufferFault* fault = first(&BufferFault::margin_elements)) {
    const Buffer& buffer = job.buffers[fault->buffer];
    return Failure(Cause::kOutOfBounds,
                   fmt::format("{} written outside {}, the first at index {} of {}",
                               Counted(fault->margin_elements, "element"), buffer.name, fault->margin_index,
                               WithCommas(buffer.type.count())),
                   "write outside " + buffer.name);
  }
  // Among many wrong bytes, one in 256 equals the poison by chance.
  const auto by_chance = [&](const BufferFault& fault) {
    const ElementType type = job.buffers[fault.buffer].type.element;
    return !IsFloat(type) && SizeOf(type) <= 2 && 16 * fault.unwritten < fault.wrong;
  };
  if (const BufferFault* fault = first(&BufferFault::unwritten); fault != nullptr && !by_chance(*fault)) {
    const Buffer& buffer = job.buffers[fault->buffer];
    return Failure(Cause::kUnwrittenOutput,
                   fmt::format("{} of {} in {} never written, the first at {}", WithCommas(fault->unwritten),
                               Counted(buffer.type.count(), "element"), buffer.name,
                               place(buffer, fault->first_unwritten)),
                   buffer.name);
  }
  if (const BufferFault* fault = first(&BufferFault::changed)) {
    const Buffer& buffer = job.buffers[fault->buffer];
    return Failure(
        Cause::kWrongResult,
        fmt::format("{} of the input {} changed, the first at {}", Counted(fault->changed, "element"),
                    buffer.name, place(buffer, fault->first_changed)),
        "changed input " + buffer.name);
  }
  const BufferFault& fault = outcome.faults.front();
  const Buffer& buffer = job.buffers[fault.buffer];
  return Failure(
      Cause::kWrongResult,
      fmt::format("{} of {} in {} wrong, the worst at {}", WithCommas(fault.wrong),
                  Counted(buffer.type.count(), "element"), buffer.name, place(buffer, fault.worst)),
      buffer.name);
}

Verdict JudgeFindings(const Outcome& outcome) {
  const Finding& finding = LeadOf(outcome.findings.empty() ? outcome.risks : outcome.findings);
  Verdict verdict{.status = finding.status, .findings = outcome.findings};
  LeadWith(finding, verdict);
  // As the compiler counted them, which is how a dump's kernel.cl has them.
  for (const FindingSite& site : finding.sites) {
    if (site.line > 0) {
      const std::string place =
          fmt::format("{}{}line {}", site.file, site.file.empty() ? "" : ", ", site.line);
      std::string quoted = place + ": " + QuotedLine(site);
      if (std::ranges::count(verdict.details, quoted) == 0) verdict.details.push_back(std::move(quoted));
    }
    if (!site.what.empty()) verdict.details.push_back("  " + site.what);
  }
  verdict.log = outcome.log;
  return verdict;
}

// What a compiler's own words say ran out, with the arrays from `figures` where it knows them.
std::optional<Verdict> ShortfallInLog(const std::vector<Complaint>& complaints,
                                      std::span<const KernelFigures> figures) {
  Needs needs;
  for (const Complaint& complaint : complaints) {
    if (!complaint.needed || !complaint.limit) continue;
    Need need{.resource = complaint.cause,
              .what = ReplaceAll(Name(complaint.cause), "-", " "),
              .unit = "bytes",
              .needed = *complaint.needed,
              .limit = complaint.limit,
              .kernel = complaint.kernel};
    const KernelFigures* known = FiguresOf(figures, complaint.kernel);
    if (known != nullptr && complaint.cause == Cause::kLocalMemory)
      need.details = DescribeLocalArrays(*known);
    need.details.push_back(complaint.line);
    needs.push_back(std::move(need));
  }
  return FindShortfall(needs, {});
}

Verdict JudgeBuild(const Job& job, const Outcome& outcome, const Profile& device) {
  if (outcome.end == End::kTimedOut) {
    return Failure(Cause::kCompilerTimeout, "the compiler did not finish in time", "build");
  }
  if (outcome.call == "clCreateKernelsInProgram" && outcome.code == CL_INVALID_KERNEL_NAME)
    return KernelNotNamed();
  const std::vector<Complaint> complaints = FindComplaints(WholeLog(outcome));
  if (outcome.end == End::kDied) {
    const std::string death = "the compiler " + DescribeEnd(outcome);
    if (complaints.empty()) return Failure(Cause::kCompilerCrash, death, death);
    return Failure(Cause::kCompilerCrash, death + ": " + complaints[0].line, Gist(complaints[0].line));
  }
  if (auto verdict = ShortfallInLog(complaints, outcome.kernels)) return *verdict;
  if (!complaints.empty() && outcome.call != "clCreateKernel") {
    const Complaint& first = complaints[0];
    return Failure(first.cause, first.line, Gist(first.line), first.kernel);
  }
  const std::string refusal = DescribeRefusal(outcome);
  switch (outcome.code) {
    case CL_OUT_OF_HOST_MEMORY:  // Adreno's compiler runs in a process of its own, and this is how it dies.
      return Failure(Cause::kCompilerCrash, refusal, refusal);
    case CL_INVALID_KERNEL_NAME:
      return Failure(Cause::kBuildError,
                     KernelUnderWay(job, outcome).empty()
                         ? "the source has no kernel"
                         : "the source has no kernel named " + KernelUnderWay(job, outcome),
                     refusal);
    case CL_OUT_OF_RESOURCES:
      return ExplainExhaustion(job, outcome, device, {});
    default:
      // Apple refuses too much local memory in clCreateKernel, with CL_INVALID_KERNEL.
      return FindShortfall(Only(NeedsOf(job, outcome.kernels, device), Cause::kLocalMemory), device)
          .value_or(Failure(Cause::kBuildError, refusal, refusal));
  }
}

Verdict JudgeGroupRefusal(const Job& job, const Outcome& outcome, const Profile& device) {
  const Needs needs = Only(NeedsOf(job, outcome.kernels, device, outcome.launch), Cause::kWorkGroupSize);
  if (auto verdict = FindShortfall(needs, device)) return *verdict;
  if (auto verdict = FindInvalidLaunch(job, outcome.kernels, device, outcome.launch)) return *verdict;
  const KernelFigures* figures = FiguresOf(outcome.kernels, KernelUnderWay(job, outcome));
  const int64_t own = figures != nullptr ? figures->max_work_group_size.value_or(0) : 0;
  if (own > 0 && !needs.empty() && needs[0].needed > own && needs[0].limit) {
    Verdict verdict = RegisterShortfall(figures->kernel, needs[0].needed, own);
    verdict.details.emplace_back("that limit is the driver's CL_KERNEL_WORK_GROUP_SIZE");
    return verdict;
  }
  return Failure(Cause::kWorkGroupSize, DescribeRefusal(outcome), DescribeRefusal(outcome));
}

Verdict JudgeRefusal(const Job& job, const Outcome& outcome, const Profile& device,
                     const Experiment& experiment) {
  const Needs needs = NeedsOf(job, outcome.kernels, device, outcome.launch);
  std::string refusal = DescribeRefusal(outcome);
  if (outcome.argument >= 0 && !job.launches.empty()) {
    const std::span<const Launch> launches = LaunchesAt(job, outcome.launch);
    refusal += fmt::format(" for argument {}", outcome.argument);
    const std::vector<Argument>& given = launches.front().args;
    if (outcome.argument < std::ssize(given)) refusal += fmt::format(" ({})", given[outcome.argument].name);
  }
  if (outcome.buffer >= 0) refusal += " for " + job.buffers[outcome.buffer].name;
  const auto short_of = [&](Cause cause) {
    return FindShortfall(Only(needs, cause), device).value_or(Failure(cause, refusal, refusal));
  };
  const bool image = outcome.buffer >= 0 && job.buffers[outcome.buffer].image;
  if (image && device.image_support == 0) return Failure(Cause::kMissingFeature, refusal, "images");
  // pocl's code for a format that it lacks.
  if (outcome.call.starts_with("clCreateImage") && outcome.code == CL_INVALID_OPERATION)
    return Failure(Cause::kMissingFeature, refusal + ": the device lacks this image's format", refusal);
  switch (outcome.code) {
    case CL_DEVICE_NOT_AVAILABLE:
      return DeviceError(outcome);
    case CL_INVALID_WORK_GROUP_SIZE:
    case CL_INVALID_WORK_ITEM_SIZE:
    case CL_INVALID_WORK_DIMENSION:
    case CL_INVALID_GLOBAL_WORK_SIZE:
    case CL_INVALID_GLOBAL_OFFSET:
      return JudgeGroupRefusal(job, outcome, device);
    case CL_INVALID_BUFFER_SIZE:
    case CL_MEM_OBJECT_ALLOCATION_FAILURE:
      return short_of(Cause::kAllocation);
    case CL_INVALID_IMAGE_SIZE:
    case CL_INVALID_IMAGE_DESCRIPTOR:
      return short_of(Cause::kImageSize);
    case CL_IMAGE_FORMAT_NOT_SUPPORTED:
    case CL_INVALID_IMAGE_FORMAT_DESCRIPTOR:
      return Failure(Cause::kMissingFeature, refusal, refusal);
    case CL_INVALID_KERNEL_ARGS:
      // NVIDIA also gives this code for a work-group that is too deep on its third axis.
      if (auto verdict = FindShortfall(Only(needs, Cause::kWorkGroupSize), device)) return *verdict;
      return Failure(Cause::kArguments, refusal + ": the kernel takes more arguments than `args` gives",
                     refusal);
    case CL_INVALID_ARG_INDEX:
      return Failure(Cause::kArguments, refusal + ": the kernel takes fewer arguments than `args` gives",
                     refusal);
    case CL_MISALIGNED_SUB_BUFFER_OFFSET:
      return FindInvalidLaunch(job, {}, device, outcome.launch)
          .value_or(Failure(Cause::kArguments, refusal, refusal));
    case CL_OUT_OF_RESOURCES:
    case CL_OUT_OF_HOST_MEMORY:
    case CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST:
      return ExplainExhaustion(job, outcome, device, experiment);
    default:
      break;
  }
  if (outcome.call == "clSetKernelArg") return Failure(Cause::kArguments, refusal, refusal);
  if (outcome.phase == Phase::kSetup || outcome.call.starts_with("clCreate")) {
    return FindShortfall(needs, device).value_or(DeviceError(outcome));
  }
  return Failure(Cause::kCrash, refusal, refusal);  // As NVIDIA's -36 and -9999, after a bad access.
}

Verdict JudgeFailure(const Job& job, const Outcome& outcome, const Profile& device,
                     const Experiment& experiment) {
  if (outcome.end == End::kTookBoardsDown) return TookBoardsDown();
  if (!outcome.faults.empty()) return JudgeFaults(job, outcome);
  if (outcome.end == End::kLost || outcome.code == CL_COMPILER_NOT_AVAILABLE) return DeviceError(outcome);
  if (outcome.phase == Phase::kBuild) {
    Verdict verdict = JudgeBuild(job, outcome, device);
    if (experiment && verdict.kernel.empty() && outcome.call != "clCreateKernel" && outcome.launch < 0) {
      NameCulprits(
          job, [&](const Job& part) { return Judge(part, experiment(part), device); }, verdict);
    }
    return verdict;
  }
  if (outcome.phase == Phase::kSetup && outcome.buffer < 0 && outcome.argument < 0)
    return DeviceError(outcome);
  // Of all that a run prints, only a report of a bad access can be told from the kernel's own output.
  for (const Complaint& complaint : FindComplaints(outcome.log)) {
    if (complaint.cause == Cause::kOutOfBounds)
      return Failure(complaint.cause, complaint.line, "memory fault");
  }
  if (outcome.end == End::kRefused) return JudgeRefusal(job, outcome, device, experiment);
  if (outcome.end == End::kTimedOut) {
    return Failure(Cause::kTimeout,
                   outcome.phase == Phase::kLaunch
                       ? fmt::format("the kernel did not finish in {} s", job.timeout)
                       : fmt::format("the driver hung in {}", Name(outcome.phase)),
                   Name(outcome.phase));
  }
  if (device.is_cpu()) {  // pocl takes too much local memory at the enqueue, and aborts when it runs.
    const Needs needs = NeedsOf(job, outcome.kernels, device, outcome.launch);
    if (auto verdict = FindShortfall(Only(needs, Cause::kLocalMemory), device)) return *verdict;
  }
  return Failure(Cause::kCrash,
                 fmt::format("the process {} in {}", DescribeEnd(outcome), Name(outcome.phase)),
                 Name(outcome.phase));
}

// With no launch to decide it, a figure over the limit is only a risk.
Verdict JudgeUnlaunched(const Needs& needs, const Profile& device) {
  std::optional<Verdict> verdict = FindShortfall(needs, device);
  if (!verdict) return {.status = Status::kBuilt};
  verdict->status = Status::kRisk;
  verdict->evidence = Evidence::kPredicted;
  verdict->details.emplace_back("it builds, but the driver's own figures say that it will not launch");
  return *verdict;
}

}  // namespace

Verdict SkipForLack(const std::string& feature) {
  return {.status = Status::kSkip, .message = "the emulator lacks " + Printable(feature)};
}

Verdict SkipForNoKernel() {
  return {
      .status = Status::kSkip,
      .message = "an #if leaves the kernel out, so it was not compiled; --set NAME=VALUE defines a macro"};
}

Verdict KernelNotNamed() {
  Verdict verdict = ErrorVerdict("the source has several kernels; choose one with 'kernel:'");
  verdict.bad_input = true;
  return verdict;
}

Verdict TookBoardsDown() {
  Verdict verdict = Failure(Cause::kCrash, "it took a board down twice", "board down");
  verdict.details.emplace_back(
      "the second time it ran alone, on a board that had just passed a health check");
  return verdict;
}

Verdict Judge(const Job& job, const Outcome& outcome, const Profile& device, const Experiment& experiment) {
  const Needs needs = NeedsOf(job, outcome.kernels, device);
  Verdict verdict;
  if (!outcome.findings.empty()) {
    verdict = JudgeFindings(outcome);
    const bool failed_too = outcome.end != End::kCompleted || !outcome.faults.empty();
    if (failed_too && outcome.unsupported.empty())
      verdict.also = OwnFailureOf(JudgeFailure(job, outcome, device, {}));
    if (verdict.also && verdict.also->cause == verdict.cause) verdict.also.reset();
  } else if (!outcome.clean()) {
    verdict = JudgeFailure(job, outcome, device, experiment);
    const bool whole_program = outcome.phase == Phase::kBuild && outcome.launch < 0;
    if (verdict.kernel.empty() && !whole_program) verdict.kernel = KernelUnderWay(job, outcome);
    if (outcome.end == End::kRefused && outcome.phase != Phase::kBuild &&
        !Contains(verdict.message, outcome.call)) {
      verdict.details.push_back(DescribeRefusal(outcome));
    }
    verdict.log = WholeLog(outcome);
  } else if (job.build_only()) {
    verdict = JudgeUnlaunched(needs, device);
  } else if (!outcome.risks.empty()) {
    verdict = JudgeFindings(outcome);
  }
  verdict.findings.insert(verdict.findings.end(), outcome.risks.begin(), outcome.risks.end());
  verdict.usage = UsageOf(needs);
  return verdict;
}

}  // namespace kcheck
