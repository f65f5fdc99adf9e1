#include "devices/farm/kernel_log.h"

#include <algorithm>
#include <array>

#include "core/text.h"
#include "devices/farm/shell.h"

namespace kcheck {
namespace {

constexpr std::ptrdiff_t kKeptKernelLines = 40;

// Drivers' names, and the kernel's words for what they bring about.
constexpr auto kGpuWords = std::to_array<std::string_view>(
    {"gpu",     "[drm",    "mali",    "panfrost", "panthor",       "kgsl",        "adreno",  "pvr",
     "powervr", "galcore", "etnaviv", "vc4",      "v3d",           "nvrm",        "nouveau", "radeon",
     "i915",    "kfd",     "iommu",   "smmu",     "out of memory", "kernel panic"});

bool TellsOfGpu(std::string_view line) {
  const std::string lower = Lowercase(line);
  return std::any_of(kGpuWords.begin(), kGpuWords.end(), [&](auto word) { return Contains(lower, word); });
}

}  // namespace

std::vector<std::string> KernelLog::TakeNew(bool of_earlier_boot) {
  const ShellAnswer answer =
      AskBoard(board_, of_earlier_boot ? "earlier_kernel_log || true" : QuoteWords(board_.kernel_log));
  std::vector<std::string> lines;
  for (const std::string_view line : SplitLines(answer.output)) {
    if (TellsOfGpu(line) && seen_.insert(HashNumber(line)).second)
      lines.push_back(Printable(line.substr(0, 300)));
  }
  if (std::ssize(lines) > kKeptKernelLines) lines.erase(lines.begin(), lines.end() - kKeptKernelLines);
  if (answer.status.value_or(0) != 0) lines.push_back("cannot be read: " + LastWords(answer.errors));
  return lines;
}

}  // namespace kcheck
