#include "harness/capture/case_folder.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/kept_files.h"
#include "core/npy.h"
#include "core/text.h"
#include "harness/running/thread_pool.h"

namespace kcheck::capture {
namespace {

constexpr size_t kNameDigits = 16;

// What only asks NVIDIA's compiler to talk would be an invalid option anywhere else.
std::string PortableOptions(const std::string& options) {
  return std::string(Trim(ReplaceAll(options, "-cl-nv-verbose", "")));
}

}  // namespace

CapturedProgram CaseFolder::WriteProgram(const std::string& name) {
  const std::vector<RecordedUnit> units = ReadUnits(recording_, name);
  CapturedProgram program{.options = PortableOptions(units[0].options), .linked = units.size() > 1};
  std::map<std::string, std::string> files;
  for (size_t i = 0; i < units.size(); ++i) {
    const std::string folder = program.linked ? fmt::format("unit-{}/", i + 1) : "";
    if (program.linked) files["kernel.cl"] += fmt::format("#include \"{}kernel.cl\"\n", folder);
    files[folder + "kernel.cl"] = recording_.Blob(units[i].source);
    for (const auto& [file, blob] : units[i].includes) files[folder + file] = recording_.Blob(blob);
    if (units[i].options != units[0].options) {
      program.obstacle = "its program was linked from parts with different options; build it in one step";
    }
  }
  if (Contains(program.options, "${"))
    program.obstacle = "its build options hold '${', which a case file cannot";
  if (Trim(files["kernel.cl"]).empty()) program.obstacle = "its source is empty";

  std::string whole;
  for (const auto& [file, text] : files) whole.append(file).append(1, '\0').append(text);
  program.mentions_atomics = Contains(whole, "atomic_") || Contains(whole, "atom_");
  program.mentions_knobs = std::ranges::any_of(std::array{"X", "Y", "Z"}, [&](const char* axis) {
    const std::string knob = std::string(kLocalKnobPrefix) + axis;
    return Contains(whole, knob) || Contains(program.options, knob);
  });
  const std::string folder = "sources/" + Hash(whole).substr(0, kNameDigits);
  Path& stored = stored_[folder];
  if (stored.empty()) stored = WriteFolder({files.begin(), files.end()}, folder_, folder);
  program.source = stored / "kernel.cl";
  return program;
}

void CaseFolder::PreparePrograms(bool for_replay, const Profile* board) {
  std::vector<CapturedProgram*> launched;
  for (const RecordedLaunch& launch : recording_.launches) {
    if (launch.program.empty() || programs_.contains(launch.program)) continue;
    launched.push_back(&(programs_[launch.program] = WriteProgram(launch.program)));
  }
  for (const FailedBuild& build : recording_.builds) {
    if (!build.program.empty() && !programs_.contains(build.program))
      programs_[build.program] = WriteProgram(build.program);
  }

  if (!for_replay) return;
  ThreadPool::Run(UsableCores(), launched.size(), [&](size_t i, PoolThread& /*thread*/) {
    CapturedProgram& program = *launched[i];
    // A device's macros may choose a parameter's type, or whether a kernel is there at all.
    program.signatures = CompiledSignatures(folder_ / program.source, program.options, board);
    if (!program.signatures && board != nullptr)
      program.signatures = CompiledSignatures(folder_ / program.source, program.options);
    if (program.linked && !program.signatures) {
      program.obstacle =
          "its program was linked from parts that do not compile as one file; build it in one step";
    }
  });
}

Path CaseFolder::Store(const Tensor& tensor) {
  const std::string stem =
      fmt::format("data/{}-{}", Hash(*tensor.data).substr(0, kNameDigits), Name(tensor.type.element));
  Path& stored = stored_[stem];
  if (!stored.empty()) return stored;
  // Runtimes keep small tensors in large buffers that are mostly zeros.
  constexpr size_t kLeastPacked = 256 << 10;
  std::string bytes = FormatNpy(tensor), extension = ".npy";
  if (std::string packed = bytes.size() >= kLeastPacked ? PackNpy(bytes) : bytes;
      packed.size() < bytes.size() / 2) {
    bytes = std::move(packed);
    extension += kPackedExtension;
  }
  stored = folder_ / (stem + extension);
  for (int number = 2; !IsFreeFor(stored, bytes); ++number)
    stored = folder_ / fmt::format("{}-{}{}", stem, number, extension);
  WriteFile(stored, bytes);
  data_bytes_ += extension == ".npy" ? std::ssize(*tensor.data) : std::ssize(bytes);
  return stored;
}

}  // namespace kcheck::capture
