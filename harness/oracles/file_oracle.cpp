// Files of the expected outputs as the reference.
#include "core/npy.h"
#include "harness/oracles/expected_values.h"
#include "harness/oracles/oracles.h"
#include "harness/oracles/rounds.h"

namespace kcheck {
namespace {

class FileOracle : public Oracle {
 public:
  FileOracle(const Variant& variant, const FileReference& stated) : variant_(variant), stated_(stated) {}

  Check MakeCheck(const Profile& machine, const Runners& /*runners*/) const override {
    const reference::Arithmetic arithmetic = ArithmeticOn(machine, variant_);
    Round plain = PlainRound(variant_, Poison::kNan);
    const auto stored = [&](size_t output) {
      return ReadNpy(stated_.files.at(variant_.job.buffers[output].name));
    };
    ElementValues values = ExpectValues(variant_, arithmetic, stored, plain);
    return CheckOfValues(variant_, {Origin::kFiles, arithmetic}, plain, std::move(values));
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
