#include "harness/targets/traits.h"

#include <CL/cl.h>
#include <fmt/core.h>

#include <algorithm>

#include "core/features.h"
#include "core/text.h"

namespace kcheck {
namespace {

constexpr std::string_view kHalfExtension = "cl_khr_fp16";

struct TraitSwitch {
  Trait trait;
  std::string what;
  std::function<void(Profile&)> switch_off;
  std::string first_touch;
};

// As the emulator takes it, a board has every mode unless it says otherwise.
bool LacksMode(const std::optional<int64_t>& config, int64_t mode) { return config && (*config & mode) == 0; }

std::vector<TraitSwitch> FlushesOf(const Profile& board) {
  const char* touch = "the first denormal is here";
  std::vector<TraitSwitch> switches;
  if (LacksMode(board.single_fp_config, CL_FP_DENORM)) {
    switches.push_back({Trait::kFlushedDenormals, "flushes denormals to zero",
                        [](Profile& each) { *each.single_fp_config |= CL_FP_DENORM; }, touch});
  }
  if (HasExtension(board, kHalfExtension) != false && LacksMode(board.half_fp_config, CL_FP_DENORM)) {
    switches.push_back({Trait::kFlushedHalves, "flushes denormal halves to zero",
                        [](Profile& each) { *each.half_fp_config |= CL_FP_DENORM; }, touch});
  }
  return switches;
}

std::vector<TraitSwitch> ArithmeticOf(const Profile& board) {
  std::vector<TraitSwitch> switches = FlushesOf(board);
  if (LacksMode(board.single_fp_config, CL_FP_ROUND_TO_NEAREST)) {
    switches.push_back({Trait::kRounding, "rounds towards zero",
                        [](Profile& each) { *each.single_fp_config |= CL_FP_ROUND_TO_NEAREST; },
                        "the first inexact result is here"});
  }
  return switches;
}

// Of these a job can do without only one at a time.
std::vector<TraitSwitch> ChoicesOf(const Profile& board, const Job& job, const Outcome& wrong) {
  std::vector<TraitSwitch> switches;
  if (HasExtension(board, kHalfExtension) == true && Contains(job.source, kHalfExtension)) {
    const auto without_half = [](Profile& each) {
      std::erase(*each.extensions, kHalfExtension);
      if (each.lacks) each.lacks->emplace_back(kHalfExtension);
    };
    switches.push_back({Trait::kHalf, "has cl_khr_fp16, so the source computes in half", without_half,
                        "the first operation on halves is here"});
  }
  if (std::ranges::none_of(wrong.kernels, &KernelFigures::takes_any_width)) return switches;
  const int64_t own = !wrong.wrong_widths.empty()      ? wrong.wrong_widths[0]
                      : !board.sub_group_sizes.empty() ? board.sub_group_sizes[0]
                                                       : kUsualSubGroupWidths[0];
  for (const int64_t width : kUsualSubGroupWidths) {
    if (width == own || std::ranges::count(wrong.wrong_widths, width) > 0) continue;
    switches.push_back({Trait::kSubGroupWidth, fmt::format("has sub-groups of {}, not {}", own, width),
                        [width](Profile& each) { each = WithSubGroupWidth(each, width); },
                        "the first sub-group function is here"});
  }
  return switches;
}

Profile Without(Profile board, const std::vector<TraitSwitch>& switches) {
  for (const TraitSwitch& each : switches) each.switch_off(board);
  return board;
}

std::optional<FindingSite> FirstTouch(const Profile& board, Job job, const TraitSwitch& blamed,
                                      const BoardRunner& run) {
  const std::string option = std::string(kForbidTrait).append(Name(blamed.trait));
  job.options += " " + option;
  for (const Finding& finding : run(WithDenormals(board), job).findings) {
    const auto is_its_kernel = [&](const Launch& launch) {
      return launch.kernel.empty() || launch.kernel == finding.kernel;
    };
    if (!finding.summary.starts_with(option) || finding.sites.empty() ||
        std::ranges::none_of(job.launches, is_its_kernel))
      continue;
    FindingSite site = finding.sites[0];
    site.what = blamed.first_touch;
    return site;
  }
  return std::nullopt;
}

}  // namespace

Profile WithDenormals(const Profile& board) { return Without(board, FlushesOf(board)); }

Profile WithSubGroupWidth(Profile board, int64_t width) {
  // The program's other kernels may require any of the board's widths, and must still build.
  if (HasExtension(board, "cl_intel_required_subgroup_size") != true) {
    board.sub_group_sizes.clear();
  } else if (board.sub_group_sizes.empty()) {
    board.sub_group_sizes = {8, 16, 32};
  }
  std::erase(board.sub_group_sizes, width);
  board.sub_group_sizes.insert(board.sub_group_sizes.begin(), width);
  return board;
}

std::optional<TraitBlame> BlameTraits(const Profile& board, const Job& job, const Outcome& wrong,
                                      const BoardRunner& run,
                                      const std::function<bool(const Outcome&)>& is_right) {
  const auto cures = [&](const std::vector<TraitSwitch>& switches) {
    return !switches.empty() && is_right(run(Without(board, switches), job));
  };
  std::vector<TraitSwitch> blamed = ArithmeticOf(board);
  if (!cures(blamed)) {
    const std::vector<TraitSwitch> choices = ChoicesOf(board, job, wrong);
    const auto cure = std::ranges::find_if(choices, [&](const TraitSwitch& choice) {
      std::vector<TraitSwitch> all = blamed;
      all.push_back(choice);
      return cures(all);
    });
    if (cure == choices.end()) return std::nullopt;
    blamed.push_back(*cure);
  }
  for (size_t i = blamed.size(); i-- > 0;) {
    std::vector<TraitSwitch> fewer = blamed;
    fewer.erase(fewer.begin() + static_cast<int64_t>(i));
    if (cures(fewer)) blamed = std::move(fewer);
  }

  TraitBlame blame{.site = FirstTouch(board, job, blamed[0], run)};
  for (const TraitSwitch& each : blamed) blame.what += (blame.what.empty() ? "" : ", and ") + each.what;
  return blame;
}

}  // namespace kcheck
