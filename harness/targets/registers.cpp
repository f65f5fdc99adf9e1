#include "harness/targets/registers.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "core/features.h"
#include "core/text.h"
#include "devices/mesa/compiler.h"
#include "devices/mesa/trees.h"
#include "harness/diagnosis/experiments.h"
#include "harness/diagnosis/limits.h"

namespace kcheck {
namespace {

constexpr int64_t kMostRegisters = 255;  // Of any device with a rule.

// 0 where it is not launched, or the driver chooses.
int64_t LargestGroup(const Job& job, const std::vector<KernelFigures>& kernels, const KernelFigures& kernel) {
  const int64_t required = kernel.required_local.empty() ? 0 : ElementCount(kernel.required_local);
  int64_t size = job.launches.empty() ? required : 0;
  for (const Launch& launch : job.launches) {
    if (FiguresOf(kernels, launch.kernel) == &kernel) size = std::max({size, required, GroupSize(launch)});
  }
  return size;
}

// Where the rule is not known: 128 KiB of registers for a work-group, which few small GPUs exceed.
Profile WithUsualRule(Profile board) {
  board.register_bytes = 4;
  board.register_steps = {{32, 1024}, {64, 512}, {128, 256}, {kMostRegisters, 128}};
  board.assumed.emplace_back("register_steps");
  return board;
}

// Mesa's crash, or a feature that it lacks, says nothing of the board, and leaves the kernels as they were.
void CountWithMesa(const Job& job, const Profile& board, std::vector<KernelFigures>& kernels) {
  const std::string& gpu = board.registers_from;
  if (gpu.empty() || mesa::WhyMissing(gpu)) return;
  const std::string macros = FeatureMacros(board, {"cl_khr_fp16", "cl_khr_fp64", "cl_khr_subgroups"});
  const mesa::Build build =
      mesa::Compile(gpu, macros + job.source, Join(StandardOptions(job.options), " "), kOfflineBuildSeconds);
  for (KernelFigures& kernel : kernels) {
    const KernelFigures* counted = FiguresOf(build.outcome.kernels, kernel.kernel);
    if (kernel.registers || counted == nullptr || !counted->registers) continue;
    // Mesa passes over `#pragma unroll`, and leaves in memory an array that the vendor's would hold in
    // registers.
    if (counted->private_bytes > 0 && Contains(job.source, "unroll") &&
        WorkItemsFor(counted->registers.value_or(0), board) >= LargestGroup(job, kernels, kernel))
      continue;
    kernel.registers = counted->registers;
    // V3D's limit follows from its threads, not from the count alone. The Malis' limits are the shim's.
    if (gpu == "v3d") kernel.max_work_group_size = counted->max_work_group_size;
    kernel.registers_from = fmt::format("Mesa {}'s compiler for {}", mesa::Version(gpu), gpu);
  }
}

void CountWithLlvm(const Job& job, const Profile& board, std::vector<KernelFigures>& kernels) {
  const std::map<std::string, AllocatedRegisters> counted = AllocateRegisters(job, board);
  for (KernelFigures& kernel : kernels) {
    if (kernel.registers || !counted.contains(kernel.kernel)) continue;
    kernel.registers = FittedRegisters(counted.at(kernel.kernel), board);
    kernel.registers_from = "LLVM's register allocator, as an estimate";
  }
}

Verdict RegisterRisk(const KernelFigures& kernel, int64_t size, int64_t fit, int64_t sure,
                     const Profile& board) {
  Verdict verdict = RegisterShortfall(kernel.kernel, size, sure);
  verdict.status = Status::kRisk;
  const bool assumed = std::ranges::count(board.assumed, "register_steps") > 0;
  verdict.message =
      fmt::format("registers, a work-group of {} may be too large for this kernel; {} {}", WithCommas(size),
                  WithCommas(sure), assumed ? "is safer" : "is sure to launch");
  verdict.details = {
      fmt::format("{} of {} bytes for each work-item leave room for {}",
                  Counted(kernel.registers.value_or(0), "register"), board.register_bytes, WithCommas(fit)),
      fmt::format("that count is from {}, not from the vendor's compiler", kernel.registers_from)};
  if (assumed)
    verdict.details.emplace_back("the device's own rule for registers is not known, so one is assumed");
  if (!board.registers_from.empty() && mesa::WhyMissing(board.registers_from))
    verdict.details.push_back("for a real compiler's count: kcheck mesa " + board.registers_from);
  return verdict;
}

}  // namespace

int64_t FittedRegisters(const AllocatedRegisters& allocated, const Profile& board) {
  const std::vector<double>& fit = board.register_fit;
  const auto own = static_cast<double>(allocated.own), shared = static_cast<double>(allocated.shared);
  return std::max<int64_t>(1, std::ceil(fit.empty() ? own * 4 / static_cast<double>(board.register_bytes)
                                                    : fit[0] + fit[1] * own + fit[2] * shared));
}

Verdict HoldAgainstRegisters(const Job& job, std::vector<KernelFigures> kernels, const Profile& board) {
  const bool has_own_compiler = board.compiler && !board.compiler->optional;
  if (!WorkItemsFor(1, board) && !has_own_compiler && !board.is_cpu())
    return HoldAgainstRegisters(job, std::move(kernels), WithUsualRule(board));
  const std::optional<int64_t> sure = WorkItemsFor(kMostRegisters, board);
  const auto lacks_count = [&](const KernelFigures& kernel) {
    return !kernel.registers && sure && LargestGroup(job, kernels, kernel) > *sure;
  };
  if (std::ranges::any_of(kernels, lacks_count)) CountWithMesa(job, board, kernels);
  if (std::ranges::any_of(kernels, lacks_count)) CountWithLlvm(job, board, kernels);

  Verdict found;
  for (const KernelFigures& kernel : kernels) {
    const int64_t size = LargestGroup(job, kernels, kernel);
    if (lacks_count(kernel) && found.succeeded())
      found.message = fmt::format("the registers of {} could not be counted", kernel.kernel);
    const int64_t registers = std::min(kernel.registers.value_or(1), kMostRegisters);
    const int64_t own_limit = kernel.max_work_group_size.value_or(size);
    int64_t fit = WorkItemsFor(registers, board).value_or(own_limit);
    if (!kernel.registers_from.empty() && kernel.max_work_group_size) fit = own_limit;
    if (size <= fit || (sure && !kernel.registers)) continue;
    if (kernel.registers_from.empty()) {
      Verdict verdict = RegisterShortfall(kernel.kernel, size, fit);
      if (kernel.registers)
        verdict.details = {
            fmt::format("the compiler gives each work-item {}", Counted(registers, "register"))};
      return verdict;
    }
    if (found.succeeded()) found = RegisterRisk(kernel, size, fit, sure.value_or(fit), board);
  }
  return found;
}

}  // namespace kcheck
