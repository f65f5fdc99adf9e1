// A board's profile. Jobs are held against its limits and its vendor's compiler, and run on the emulator as
// that board. Where the profile is compile-only, only fixes are run.
#include <fmt/core.h>

#include <algorithm>

#include "core/digest.h"
#include "core/profile_json.h"
#include "core/text.h"
#include "devices/compilers/vendor.h"
#include "devices/emulated_device.h"
#include "devices/mesa/trees.h"
#include "harness/targets/emulator_target.h"
#include "harness/targets/kinds.h"
#include "harness/targets/prediction.h"
#include "harness/targets/traits.h"

namespace kcheck {
namespace {

Abilities AbilitiesOfProfile(const Profile& board) {
  Abilities abilities = kEmulatorAbilities;
  abilities.predicts = true;
  abilities.takes_cpu_as_peer = true;
  abilities.launches_variants = !IsCompileOnly(board);
  return abilities;
}

class ProfileTarget : public EmulatorTarget {
 public:
  ProfileTarget(std::string name, const Profile& board, BoardEmulator emulator, GenerousEmulator generous)
      : EmulatorTarget(std::move(name), board, AbilitiesOfProfile(board), &emulator(board)),
        emulator_(std::move(emulator)),
        generous_(std::move(generous)) {}

  std::string Driver() const override {
    if (const auto& compiler = profile().compiler; compiler && compiler->tool == "mesa")
      return fmt::format("compiled only, by Mesa {}", mesa::Version(compiler->target));
    return abilities().launches_variants ? "profile on " + EmulatorTarget::Driver() : "compiled only";
  }

  std::string Identity() const override {
    Digest digest = Digest().Add(EmulatorTarget::Identity()).Add(ProfileToJson(profile()));
    for (const Path& file : CompilerFiles(profile())) digest.AddFile(file);
    return digest.Hex();
  }

  std::optional<Verdict> Predict(const Job& job, const std::string& options) const override {
    return kcheck::Predict(
        job, profile(), [&](const Job& part) { return emulator_(profile()).Open()->Run(part, {}); }, options);
  }

  std::optional<Verdict> PredictFromSizes(const Job& job) const override {
    return kcheck::PredictFromSizes(job, profile());
  }

  Job ForPeer(const Job& job, const Profile& peer) const override { return AsOnBoard(job, profile(), peer); }

  Verdict Judge(const Job& job, const Outcome& outcome, const Experiment& experiment) const override {
    Verdict verdict = EmulatorTarget::Judge(job, outcome, experiment);
    if (!verdict.cause) return verdict;
    const CauseFacts& facts = FactsOf(*verdict.cause);
    if (facts.Has(CauseFacts::kDeviceLimit) ||
        std::ranges::any_of(outcome.kernels, &KernelFigures::takes_any_width)) {
      verdict.evidence = Evidence::kPredicted;
    } else if (experiment && verdict.cause != Cause::kTimeout && !FailsWithoutProfile(job, *verdict.cause)) {
      verdict.evidence = Evidence::kPredicted;
      verdict.details.emplace_back(
          "it does not fail so on `emulator`: it rests on this board's arithmetic or features");
    }
    // The generous device has half too.
    if (experiment && verdict.cause == Cause::kWrongResult &&
        (verdict.evidence == Evidence::kPredicted || Contains(job.source, "cl_khr_fp16")))
      NameTraits(job, outcome, verdict);
    for (Finding& finding : verdict.findings) finding.evidence = verdict.evidence;
    return verdict;
  }

  Verdict Combine(const Verdict& predicted, Verdict observed) const override {
    observed.usage = predicted.usage;
    if (observed.succeeded()) {
      Verdict verdict = predicted;
      verdict.numerics = observed.numerics;
      verdict.unchecked_because = observed.unchecked_because;
      verdict.printed = observed.printed;
      if (predicted.status == Status::kPass) verdict.status = observed.status;
      return verdict;
    }
    // A refusal only repeats the doubt about a limit or a feature that the profile leaves open.
    const bool refused = observed.cause && FactsOf(*observed.cause).stage != CauseFacts::Stage::kRun;
    return refused && predicted.status == Status::kRisk && predicted.cause != Cause::kRegisters ? predicted
                                                                                                : observed;
  }

  DumpOrigin OriginOf(const Outcome& failed) const override {
    // The emulator cannot show what a vendor's compiler refuses.
    return {
        .profile = failed.assumed_features ? WithPossibleFeatures(profile()).value_or(profile()) : profile(),
        .predicted = failed.clean(),
        .device = "device.yaml",
        .emulated = !failed.clean() || !profile().compiler};
  }

 private:
  void NameTraits(const Job& job, const Outcome& wrong, Verdict& verdict) const {
    const auto run = [&](const Profile& board, const Job& each) {
      return emulator_(board).Open()->Run(each, {});
    };
    const std::optional<TraitBlame> blame = BlameTraits(profile(), job, wrong, run, &Outcome::clean);
    if (!blame) return;
    verdict.details.push_back(fmt::format("it is wrong because {} {}", name(), blame->what));
    if (const std::optional<FindingSite>& site = blame->site)
      verdict.details.push_back(fmt::format("{}: {}: {}", site->what, PlaceOf(*site), QuotedLine(*site)));
  }

  bool FailsWithoutProfile(const Job& job, Cause cause) const {
    Device& generous = generous_();
    return kcheck::Judge(job, generous.Open()->Run(job, {}), generous.profile()).cause == cause;
  }

  BoardEmulator emulator_;
  GenerousEmulator generous_;
};

}  // namespace

std::unique_ptr<Target> MakeProfileTarget(std::string name, const Profile& board, BoardEmulator emulator,
                                          GenerousEmulator generous) {
  return std::make_unique<ProfileTarget>(std::move(name), board, std::move(emulator), std::move(generous));
}

}  // namespace kcheck
