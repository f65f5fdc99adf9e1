// A program of the user's as the reference. It reads and writes the buffers as .npy files.
#include <fmt/core.h>

#include "core/npy.h"
#include "core/text.h"
#include "core/user_command.h"
#include "harness/oracles/expected_values.h"
#include "harness/oracles/oracles.h"
#include "harness/oracles/rounds.h"

namespace kcheck {
namespace {

namespace fs = std::filesystem;

class CommandOracle : public Oracle {
 public:
  CommandOracle(const Variant& variant, const CommandReference& stated)
      : variant_(variant), stated_(stated) {}

  Check MakeCheck(const Profile& machine, const Runners& runners) const override {
    const reference::Arithmetic arithmetic = ArithmeticOn(machine, variant_);
    Round plain = PlainRound(variant_, Poison::kNan);
    ElementValues values = Ask(arithmetic, plain);
    const auto answer = [&](Round& round) -> std::optional<ElementValues> {
      if (UsesAsIndices(plain, round, runners)) return std::nullopt;
      try {
        return Ask(arithmetic, round);
      } catch (const ToolError&) {
        return std::nullopt;  // The inputs are outside its domain.
      }
    };
    return CheckOfValues(variant_, {Origin::kCommand, arithmetic}, plain, std::move(values), answer);
  }

  std::string Identity() const override {
    Digest digest = DigestOfInputs(variant_).Add(stated_.argv).Add(CallsExp(variant_.job) ? "exp" : "");
    for (const auto& [name, value] : variant_.bindings) {
      if (Contains(Join(stated_.argv, " "), "${" + name + "}")) digest.Add(ToString(value));
    }
    return digest.Hex();
  }

 private:
  // A program may let an index pass that is out of range, as a slice does. So the kernel itself has to show
  // it.
  bool UsesAsIndices(const Round& plain, const Round& wider, const Runners& runners) const {
    Job job = variant_.job;
    job.rounds = {wider};
    for (size_t i = 0; i < job.buffers.size(); ++i) {
      if (!IsFloat(job.buffers[i].type.element) && plain.fills[i] != wider.fills[i])
        return runners.emulate(job, 1).runs.empty();
    }
    return false;
  }

  ElementValues Ask(const reference::Arithmetic& arithmetic, Round& round) const {
    const Test& test = *variant_.test;
    const std::vector<Buffer>& buffers = variant_.job.buffers;
    const TemporaryFolder folder;
    const auto file_of = [&](size_t i) {
      return folder.path() / fmt::format("{}-{}.npy", i, SafeFileName(buffers[i].name));
    };
    // An `inout` file is there from the start, so only its time shows whether the command wrote it.
    const fs::file_time_type long_ago = fs::file_time_type::clock::now() - std::chrono::hours(24);
    Bindings bindings = variant_.bindings;
    for (size_t i = 0; i < buffers.size(); ++i) {
      bindings[buffers[i].name] = file_of(i).string();
      if (!IsInput(buffers[i].role)) continue;
      WriteFile(file_of(i), FormatNpy(Materialize(buffers[i].type, round.fills[i])));
      fs::last_write_time(file_of(i), long_ago);
    }
    const Finished finished =
        RunToEnd(UserCommand(stated_.argv, test, bindings), std::max(test.timeout, Job().timeout));
    if (!finished.exit.ok()) throw ToolError(DescribeFailure("the reference command", finished));

    const auto written = [&](size_t i) {
      if (!fs::exists(file_of(i)) ||
          std::chrono::abs(fs::last_write_time(file_of(i)) - long_ago) < std::chrono::seconds(2))
        throw ToolError(fmt::format("the reference command did not write ${{{}}}", buffers[i].name));
      return ReadNpy(file_of(i));
    };
    return ExpectValues(variant_, arithmetic, written, round);
  }

  const Variant& variant_;
  const CommandReference& stated_;
};

}  // namespace

std::unique_ptr<Oracle> MakeCommandOracle(const Variant& variant, const CommandReference& stated) {
  return std::make_unique<CommandOracle>(variant, stated);
}

}  // namespace kcheck
