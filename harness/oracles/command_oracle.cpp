// A program of the user's as the reference. It reads and writes the buffers as .npy files.
#include <fmt/core.h>

#include "core/npy.h"
#include "core/text.h"
#include "core/user_command.h"
#include "harness/oracles/blindness.h"
#include "harness/oracles/oracles.h"
#include "harness/oracles/rounds.h"

namespace kcheck {
namespace {

namespace fs = std::filesystem;

class CommandOracle : public Oracle {
 public:
  CommandOracle(const Variant& variant, const CommandReference& stated)
      : variant_(variant), stated_(stated) {}

  Check MakeCheck(const Profile& machine, const RunReference& /*run_reference*/) const override {
    const Test& test = *variant_.test;
    const std::vector<Buffer>& buffers = variant_.job.buffers;
    Round round = PlainRound(variant_, Poison::kNan);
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

    for (size_t i = 0; i < buffers.size(); ++i) {
      if (!IsOutput(buffers[i].role)) continue;
      if (!fs::exists(file_of(i)) ||
          std::chrono::abs(fs::last_write_time(file_of(i)) - long_ago) < std::chrono::seconds(2))
        throw ToolError(fmt::format("the reference command did not write ${{{}}}", buffers[i].name));
      round.accepted[i] =
          RangeOfExpected(variant_, buffers[i], ReadNpy(file_of(i)), ArithmeticOn(machine, variant_));
    }
    return CheckOf(variant_.job, UnderEachPoison(round), ConstantAnswer::kIsMeant);
  }

  std::string Identity() const override {
    Digest digest = DigestOfInputs(variant_).Add(stated_.argv);
    for (const auto& [name, value] : variant_.bindings) {
      if (Contains(Join(stated_.argv, " "), "${" + name + "}")) digest.Add(ToString(value));
    }
    return digest.Hex();
  }

  bool IsIdentifiedInFull() const override { return false; }

 private:
  const Variant& variant_;
  const CommandReference& stated_;
};

}  // namespace

std::unique_ptr<Oracle> MakeCommandOracle(const Variant& variant, const CommandReference& stated) {
  return std::make_unique<CommandOracle>(variant, stated);
}

}  // namespace kcheck
