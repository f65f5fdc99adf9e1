#include "harness/capture/against/blame.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/text.h"
#include "harness/targets/traits.h"

namespace kcheck::capture {
namespace {

constexpr auto kFresh = MirrorLauncher::Worker::kFresh;
constexpr size_t kMostLocalSizes = 4;

struct DriverKnob {
  std::string words;
  Job job;
};

std::vector<DriverKnob> OptionKnobs(const Job& job) {
  std::vector<DriverKnob> knobs = {{"-cl-opt-disable", job}};
  knobs[0].job.options += " -cl-opt-disable";
  for (const char* option : {"-cl-fast-relaxed-math", "-cl-unsafe-math-optimizations", "-cl-mad-enable"}) {
    if (!Contains(job.options, option)) continue;
    knobs.emplace_back(DriverKnob{fmt::format("no {}", option), job}).job.options =
        ReplaceAll(job.options, option, "");
  }
  return knobs;
}

// Each halves the longest even side of the one before, and the last is one work-item.
std::vector<DriverKnob> LocalSizeKnobs(Job job) {
  std::vector<DriverKnob> knobs;
  Shape& local = job.launches[0].local;
  const Shape single(job.launches[0].global.size(), 1);
  while (local != single) {
    const auto side =
        std::ranges::max_element(local, {}, [](int64_t size) { return size % 2 == 0 ? size : 0; });
    if (side != local.end() && *side % 2 == 0 && knobs.size() + 1 < kMostLocalSizes) {
      *side /= 2;
    } else {
      local = single;
    }
    knobs.push_back({"the local size " + ToString(local), job});
  }
  return knobs;
}

bool IsOpenValue(const Finding& finding) {
  return finding.cause == Cause::kUninitializedRead || finding.cause == Cause::kUndefinedValue;
}

class BlameSearch {
 public:
  BlameSearch(LaunchPair& pair, bool has_fixed_local, MirrorLauncher& launcher)
      : pair_(pair), has_fixed_local_(has_fixed_local), launcher_(launcher) {
    for (size_t i = 0; i < twins_.size(); ++i) {
      twins_[i] = launcher.OnTwin(pair.side(i), pair.side(i).job, kFresh);
      // An overflow comes out the same on every device.
      for (auto* findings : {&twins_[i].findings, &twins_[i].risks})
        std::erase_if(*findings, [](const Finding& finding) { return finding.cause == Cause::kOverflow; });
    }
  }

  Blame Find() {
    for (const auto suspect : {&BlameSearch::OfKernel, &BlameSearch::OfDriver, &BlameSearch::OfTraits}) {
      for (size_t side = 0; side < twins_.size(); ++side) {
        std::optional<Blame> blame = (this->*suspect)(side);
        if (!blame) continue;
        blame->wrong_side = side;
        return std::move(*blame);
      }
    }
    return {.details = {"no fault of the kernel's, no driver and no trait was found to explain it"}};
  }

 private:
  const std::string& NameOf(size_t side) const { return pair_.side(side).target.name(); }

  std::optional<Blame> OfKernel(size_t side) {
    const std::vector<Finding>& faults = twins_[side].findings;
    if (faults.empty()) return std::nullopt;
    const auto grave = std::ranges::find_if_not(faults, IsOpenValue);
    const Finding& fault = grave != faults.end() ? *grave : faults[0];
    return Blame{.reason = fmt::format("the kernel has a fault, {}: {}", Name(fault.cause), fault.summary),
                 .sites = fault.sites,
                 .stores_undefined = grave == faults.end()};
  }

  bool MayMatchItsTwin(size_t side) {
    if (pair_.Matches(twins_[side], pair_.values(side))) return true;
    const auto matches_as = [&](const Profile& board) {
      return pair_.Matches(launcher_.As(board, pair_.side(side).job, kFresh), pair_.values(side));
    };
    // A device that promises no denormals may keep them all the same, as pocl does on arm64.
    const Profile twin = ProfileOfTwin(pair_.side(side));
    if (matches_as(WithDenormals(twin))) return true;
    const auto at_width = [&](int64_t width) { return matches_as(WithSubGroupWidth(twin, width)); };
    if (std::ranges::none_of(twins_[side].kernels, &KernelFigures::takes_any_width)) return false;
    // A width that the emulator cannot take may explain anything.
    if (const std::optional<int64_t>& width = pair_.side(side).sub_group_width)
      return !IsSubGroupSize(*width);
    return std::ranges::any_of(kUsualSubGroupWidths, at_width);
  }

  std::optional<Blame> OfDriver(size_t side) {
    const std::optional<ColumnValues>& right = pair_.TwinValues(side);
    if (IsEmulated(pair_.side(side).target) || !right || MayMatchItsTwin(side)) return std::nullopt;
    Blame blame{.reason = fmt::format("the driver of {} is the likely cause", NameOf(side))};
    if (!twins_[side].risks.empty()) {
      const Finding& risk = twins_[side].risks[0];
      blame = {.reason = fmt::format("the kernel has a risk of {}, which may be the cause: {}",
                                     Name(risk.cause), risk.summary),
               .sites = risk.sites};
    }
    blame.details.push_back(fmt::format("{} also differs from the emulator as that device{}", NameOf(side),
                                        blame.sites.empty() ? ", which finds no fault in the launch" : ""));
    TryKnobs(side, *right, blame.details);
    return blame;
  }

  void TryKnobs(size_t side, const ColumnValues& right, std::vector<std::string>& details) {
    const Target& target = pair_.side(side).target;
    const Job& job = pair_.side(side).job;
    if (pair_.Matches(launcher_.On(target, job, kFresh), right)) {
      details.emplace_back(
          "launched again alone, from the same inputs, it was right; so the fault comes and "
          "goes, or rests on earlier commands");
      return;
    }
    std::vector<DriverKnob> knobs = OptionKnobs(job);
    for (DriverKnob& knob : has_fixed_local_ ? std::vector<DriverKnob>() : LocalSizeKnobs(job)) {
      // The kernel may count on its local size, and must not run wild on the device.
      const Outcome checked = launcher_.OnTwin(pair_.side(side), knob.job, kFresh);
      if (checked.findings.empty() && pair_.Matches(checked, right)) knobs.push_back(std::move(knob));
    }
    std::vector<std::string> cures, others;
    for (const DriverKnob& knob : knobs)
      (pair_.Matches(launcher_.On(target, knob.job, kFresh), right) ? cures : others).push_back(knob.words);
    if (!cures.empty()) details.push_back("it is right with " + Join(cures, ", or with "));
    if (!others.empty()) details.push_back("it is not mended by " + Join(others, ", nor by "));
  }

  std::optional<Blame> OfTraits(size_t side) {
    if (!ChangesOf(twins_[side])) return std::nullopt;
    const Target& target = pair_.side(side).target;
    const std::optional<TraitBlame> traits = BlameTraits(
        ProfileOfTwin(pair_.side(side)), pair_.side(side).job, twins_[side],
        [&](const Profile& board, const Job& job) { return launcher_.As(board, job, kFresh); },
        [&](const Outcome& outcome) { return pair_.Matches(outcome, pair_.values(1 - side)); });
    if (!traits) return std::nullopt;
    Blame blame{.reason = fmt::format("{} {}", target.name(), traits->what),
                .details = {fmt::format("without that, the emulator as {} agrees with {}", target.name(),
                                        NameOf(1 - side))},
                .evidence = target.abilities().predicts ? Evidence::kPredicted : Evidence::kObserved};
    if (traits->site) blame.sites = {*traits->site};
    return blame;
  }

  LaunchPair& pair_;
  bool has_fixed_local_;
  MirrorLauncher& launcher_;
  std::array<Outcome, 2> twins_;
};

}  // namespace

Blame FindBlame(LaunchPair& pair, bool has_fixed_local, MirrorLauncher& launcher) {
  return BlameSearch(pair, has_fixed_local, launcher).Find();
}

}  // namespace kcheck::capture
