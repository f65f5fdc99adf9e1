// How often kcheck, a fixed tolerance and cosine similarity catch a seeded fault or raise a false alarm.
//   mutation_benchmark mutants COUNT SEED        faulty kernels, on the CPU device and the emulator
//   mutation_benchmark right COUNT SEED [half]   right ones, on the CPU device; `half` adds half arithmetic
//   mutation_benchmark sample COUNT SEED [half]  prints those right ones as a case file
// A line for each kernel goes to standard error, and the rates to standard output.
#include <fmt/core.h>

#include <cmath>
#include <deque>

#include "core/available_memory.h"
#include "core/process.h"
#include "harness/loading/case_file.h"
#include "harness/oracles/rounds.h"
#include "harness/running/kernel_trial.h"
#include "harness/running/prepare.h"
#include "tests/evidence/mutations/mutants.h"

namespace kcheck::testing {
namespace {

constexpr int kEquivalenceInputs = 64;

bool WithinFixedTolerance(const std::vector<double>& actual, const std::vector<double>& expected) {
  return std::equal(actual.begin(), actual.end(), expected.begin(), [](double got, double wanted) {
    if (!std::isfinite(wanted)) return got == wanted || (std::isnan(got) && std::isnan(wanted));
    return std::abs(got - wanted) <= 1e-4 + 1e-4 * std::abs(wanted);
  });
}

bool IsCosineSimilar(const std::vector<double>& actual, const std::vector<double>& expected) {
  double product = 0;
  double actual_squares = 0;
  double expected_squares = 0;
  for (size_t i = 0; i < actual.size(); ++i) {
    if (!std::isfinite(expected[i])) continue;
    product += actual[i] * expected[i];
    actual_squares += actual[i] * actual[i];
    expected_squares += expected[i] * expected[i];
  }
  if (actual_squares == 0 || expected_squares == 0) return actual_squares == expected_squares;
  return std::isfinite(product) && product >= 0.995 * std::sqrt(actual_squares) * std::sqrt(expected_squares);
}

// How many kernels each judge failed.
struct Tally {
  int kernels = 0;
  int on_cpu = 0;
  int with_emulator = 0;
  int only_oclgrind = 0;  // The emulator passed these.
  int fixed = 0;
  int cosine = 0;
  int equivalent = 0;  // These and `invalid` are not among `kernels`.
  int invalid = 0;

  void operator+=(const Tally& other) {
    for (const auto count : {&Tally::kernels, &Tally::on_cpu, &Tally::with_emulator, &Tally::only_oclgrind,
                             &Tally::fixed, &Tally::cosine, &Tally::equivalent, &Tally::invalid}) {
      this->*count += other.*count;
    }
  }
  std::string Rate(int count) const {
    return fmt::format("{} ({:.1f}%)", count, 100.0 * count / std::max(kernels, 1));
  }
};

// A variant loaded from a case file, as `kcheck run` would have it.
struct Loaded {
  explicit Loaded(const RandomVariant& drawn) {
    const TemporaryFolder folder;
    WriteFile(folder.path() / "case.yaml", CaseText({drawn}));
    planned = Plan({LoadCaseFile(folder.path() / "case.yaml", {})}, {});
    variant = MakeVariant(planned.at(0).test, planned.at(0).variants.at(0));
  }

  std::vector<PlannedTest> planned;
  Variant variant;
};

class Judges {
 public:
  Judges(RunResources& resources, PoolThread& thread) : resources_(resources), thread_(thread) {}

  Verdict Kcheck(const Variant& variant, const std::string& device, const TrialSettings& settings = {}) {
    Verdict verdict =
        RunKernelTrial(variant, settings, {TargetOf(device), resources_, thread_.sessions()}).verdict;
    resources_.checks.Forget(*variant.test);
    return verdict;
  }

  // They see the outputs of kcheck's first round, where what is unwritten or outside a buffer is NaN. A crash
  // or a hang fails the kernel for them too.
  Tally Baselines(const Variant& variant, const Job& job) {
    const Round round = PlainRound(variant, Poison::kNan);
    const Outcome outcome = RunOnce(job, round);
    if (outcome.end != Outcome::End::kCompleted) return {.fixed = 1, .cosine = 1};
    std::vector<Tensor> inputs;
    inputs.reserve(variant.operands.size());
    for (const int operand : variant.operands) {
      inputs.push_back(Materialize(variant.job.buffers[operand].type, round.fills[operand]));
    }
    Tally tally;
    size_t buffer = inputs.size();
    for (const std::vector<double>& expected : reference::Evaluate(*variant.operation, inputs)) {
      const std::vector<double> actual =
          ToDoubles({variant.job.buffers[buffer].type, outcome.outputs.at(buffer)});
      if (!WithinFixedTolerance(actual, expected)) tally.fixed = 1;
      if (!IsCosineSimilar(actual, expected)) tally.cosine = 1;
      ++buffer;
    }
    return tally;
  }

  // Whether every output bit is the same on many inputs that the verdict did not use.
  bool GiveTheSameBits(const Variant& original, const Job& mutant) {
    const auto outputs_of = [&](const Job& job) {
      std::string bits;
      Round round = PlainRound(original, Poison::kNan);
      for (int i = 0; i < kEquivalenceInputs; ++i) {
        for (size_t k = 0; k < round.fills.size(); ++k) {
          Fill& fill = round.fills[k];
          fill.seed = fill.seed * 31 + 7;
          // The second half drops the defaults' ranges and fixed data, which could themselves hide the fault.
          if (2 * i >= kEquivalenceInputs && IsFloat(job.buffers[k].type.element))
            fill = {.low = -8, .high = 8, .seed = fill.seed + k};
        }
        for (const Blob& output : RunOnce(job, round).outputs) bits += output ? *output : "";
      }
      return bits;
    };
    const std::string bits = outputs_of(mutant);
    return outputs_of(original.job) == bits;
  }

  const Target& TargetOf(const std::string& device) { return *resources_.catalog.Resolve(device).at(0); }

 private:
  Outcome RunOnce(Job job, const Round& round) {
    job.rounds = {round};
    return TargetOf("cpu").Run(job, {.keep_program = true, .wants_outputs = true}, thread_.sessions());
  }

  RunResources& resources_;
  PoolThread& thread_;
};

void Log(std::string_view what, const Tally& tally, const Verdict& verdict, std::string_view change,
         const RandomVariant& drawn) {
  fmt::print(stderr, "{}\tfixed={} cosine={}\t{}\t{}\t{}", what, tally.fixed, tally.cosine, verdict.message,
             change, CaseLine("variant", drawn));
}

Tally JudgeMutant(Judges& judges, const RandomVariant& drawn, const Variant& original, const Variant& mutant,
                  const std::string& change) {
  Tally tally = judges.Baselines(mutant, mutant.job);
  Verdict verdict = judges.Kcheck(mutant, "cpu");
  const bool ran = verdict.cause != Cause::kBuildError && verdict.status != Status::kError;
  tally.on_cpu = verdict.failed() ? 1 : 0;
  const Verdict emulated = judges.Kcheck(mutant, "emulator");
  if (verdict.succeeded()) verdict = emulated;
  tally.with_emulator = verdict.failed() ? 1 : 0;
  if (ran && !emulated.failed() && judges.Kcheck(mutant, "oclgrind").failed() &&
      judges.Kcheck(original, "oclgrind").succeeded()) {
    tally.only_oclgrind = 1;
    Log("ONLY OCLGRIND", tally, emulated, change, drawn);
  }
  tally.kernels = 1;
  const char* what = tally.on_cpu != 0 ? "caught" : verdict.failed() ? "caught by the emulator" : "MISSED";
  // A failure counts only where the same device passes the kernel without its fault.
  if (!ran ||
      (verdict.failed() && !judges.Kcheck(original, tally.on_cpu != 0 ? "cpu" : "emulator").succeeded())) {
    tally = {.invalid = 1};
    what = "invalid";
  } else if (verdict.succeeded() && tally.only_oclgrind == 0 &&
             judges.GiveTheSameBits(original, mutant.job)) {
    tally = {.equivalent = 1};
    what = "equivalent";
  }
  Log(what, tally, verdict, change, drawn);
  return tally;
}

void RunMutants(Judges& judges, int count, uint64_t seed) {
  constexpr auto kFaults = NamesOf(Fault{});
  const std::vector<RandomVariant> variants = RandomVariants(seed, 16, false);
  Random random(seed);
  std::array<Tally, kFaults.size()> tallies;
  for (int made = 0; made < count;) {
    const auto fault = static_cast<Fault>(made % kFaults.size());
    const RandomVariant drawn = random.Pick(variants);
    const Loaded loaded(drawn);
    Variant mutant = loaded.variant;
    const std::optional<std::string> change = Mutate(mutant.job, fault, random);
    if (!change) continue;
    mutant.job.timeout = 10;
    tallies[made++ % kFaults.size()] +=
        JudgeMutant(judges, drawn, loaded.variant, mutant, fmt::format("{}: {}", Name(fault), *change));
  }
  const auto print = [](std::string_view name, const Tally& tally) {
    fmt::print("| {} | {} | {} | {} | {} | {} | {} | {} |\n", name, tally.kernels,
               tally.Rate(tally.with_emulator), tally.Rate(tally.on_cpu), tally.Rate(tally.fixed),
               tally.Rate(tally.cosine), tally.equivalent, tally.invalid);
  };
  fmt::print(
      "| Fault | Mutants | kcheck, CPU and emulator | kcheck, CPU alone | Fixed 1e-4 | Cosine 0.995 | "
      "Equivalent | Invalid |\n");
  Tally all;
  for (size_t i = 0; i < tallies.size(); ++i) {
    print(kFaults[i], tallies[i]);
    all += tallies[i];
  }
  print("all", all);
  fmt::print("Oclgrind fails {} that the emulator passes.\n", all.only_oclgrind);
}

std::vector<RandomVariant> RightVariants(int count, uint64_t seed, bool half) {
  std::vector<RandomVariant> variants = RandomVariants(seed, count / 100 + 1, half);
  // Shuffled, so that any count is a fair sample.
  Random random(seed);
  for (int64_t i = std::ssize(variants) - 1; i > 0; --i)
    std::swap(variants[i], variants[random.Between(0, i)]);
  variants.resize(count);
  return variants;
}

// They share a program, as the variants of a sweep do.
Tally JudgeRight(Judges& judges, std::span<const RandomVariant> variants) {
  const std::deque<Loaded> batch(variants.begin(), variants.end());
  std::vector<const Job*> jobs;
  jobs.reserve(batch.size());
  for (const Loaded& loaded : batch) jobs.push_back(&loaded.variant.job);
  SharedProgram shared(jobs);
  Tally all;
  for (size_t i = 0; i < batch.size(); ++i) {
    const Variant& variant = batch[i].variant;
    const Verdict verdict = judges.Kcheck(variant, "cpu", {.shared = &shared, .member = i});
    const bool passed = verdict.status == Status::kPass;
    if (passed && verdict.numerics == Numerics::kUnchecked) {
      Log("left out as unchecked", {}, verdict, "", variants[i]);
      continue;
    }
    Tally tally =
        judges.Baselines(variant, passed && shared.Has(i) ? shared.Redirected(i, variant.job) : variant.job);
    tally.kernels = 1;
    tally.on_cpu = passed ? 0 : 1;
    Log(passed ? "pass" : "ALARM", tally, verdict, "", variants[i]);
    all += tally;
  }
  return all;
}

void RunRight(Judges& judges, std::span<const RandomVariant> variants) {
  constexpr size_t kBatch = 12;
  Tally all;
  for (size_t first = 0; first < variants.size(); first += kBatch)
    all += JudgeRight(judges, variants.subspan(first, std::min(kBatch, variants.size() - first)));
  fmt::print("| Driver | Right variants | kcheck | Fixed 1e-4 | Cosine 0.995 |\n| {} | {} | {} | {} | {} |\n",
             judges.TargetOf("cpu").Driver(), all.kernels, all.Rate(all.on_cpu), all.Rate(all.fixed),
             all.Rate(all.cosine));
}

int Main(const std::vector<std::string>& words) {
  if (words.size() < 3 || (words[0] != "mutants" && words[0] != "right" && words[0] != "sample")) {
    throw InputError("usage: mutation_benchmark mutants|right|sample COUNT SEED [half]");
  }
  const int count = std::stoi(words[1]);
  const uint64_t seed = std::stoull(words[2]);
  const bool half = words.back() == "half";
  if (words[0] == "sample") {
    fmt::print("{}", CaseText(RightVariants(count, seed, half)));
    return 0;
  }
  CatchInterrupts();
  TargetCatalog catalog(ReadCatalogFiles());
  RunResources resources{catalog, MemoryBudget(AvailableMemory() / 2)};
  ThreadPool::Run(1, 1, [&](size_t /*task*/, PoolThread& thread) {
    Judges judges(resources, thread);
    if (words[0] == "mutants") return RunMutants(judges, count, seed);
    RunRight(judges, RightVariants(count, seed, half));
  });
  return 0;
}

}  // namespace
}  // namespace kcheck::testing

int main(int argc, char** argv) {
  try {
    return kcheck::testing::Main({argv + 1, argv + argc});
  } catch (const std::exception& error) {
    fmt::print(stderr, "{}\n", error.what());
    return 2;
  }
}
