// Files of the expected outputs as the reference.
#include "core/npy.h"
#include "harness/oracles/blindness.h"
#include "harness/oracles/oracles.h"
#include "harness/oracles/rounds.h"

namespace kcheck {
namespace {

class FileOracle : public Oracle {
 public:
  FileOracle(const Variant& variant, const FileReference& stated) : variant_(variant), stated_(stated) {}

  Check MakeCheck(const Profile& machine, const RunReference& /*run_reference*/) const override {
    Round round = PlainRound(variant_, Poison::kNan);
    for (size_t i = 0; i < variant_.job.buffers.size(); ++i) {
      const Buffer& buffer = variant_.job.buffers[i];
      if (!IsOutput(buffer.role)) continue;
      round.accepted[i] = RangeOfExpected(variant_, buffer, ReadNpy(stated_.files.at(buffer.name)),
                                          ArithmeticOn(machine, variant_));
    }
    return CheckOf(variant_.job, UnderEachPoison(round), ConstantAnswer::kIsMeant);
  }

  std::string Identity() const override {
    Digest digest = DigestOfInputs(variant_).Add("files");
    for (const auto& [output, file] : stated_.files) digest.Add(output).AddFile(file);
    return digest.Hex();
  }

 private:
  const Variant& variant_;
  const FileReference& stated_;
};

}  // namespace

std::unique_ptr<Oracle> MakeFileOracle(const Variant& variant, const FileReference& stated) {
  return std::make_unique<FileOracle>(variant, stated);
}

}  // namespace kcheck
