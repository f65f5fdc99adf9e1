// The bisector against brute force on seeded failures in spaces of 1,000 to 10,000 variants.
// usage: bisect_benchmark [FAILURES [SEED]]
#include <fmt/core.h>

#include "tests/bisect/seeded_failures.h"

namespace kcheck {
namespace {

struct Tally {
  std::vector<int> probes;
  std::vector<double> gains;  // Variants in the space for each probe.
  int complete = 0;
  int exact = 0;
  int wrong = 0;
};

template <typename Number>
double Median(std::vector<Number> numbers) {
  std::sort(numbers.begin(), numbers.end());
  return (numbers[(numbers.size() - 1) / 2] + numbers[numbers.size() / 2]) / 2.0;
}

int Measure(int failures, unsigned seed) {
  const std::array<std::string, 3> cures = {"no cure", "one knob", "two knobs"};
  std::map<std::string, Tally> tallies;
  FailureMaker maker(seed);
  for (int made = 0; made < failures;) {
    const size_t knobs = (made + 1) % 3;
    const bool figures = made / 3 % 2 == 0;
    const SeededFailure failure = maker.Make(figures, 1000, 10000);
    int variants = 0;
    ForEachSchedule(failure.space, [&](const Schedule&) { ++variants; });
    const Diagnosis truth = BruteForce(failure);
    if (variants < 1000 || (truth.fixes.empty() ? 0 : truth.fixes[0].changes.size()) != knobs) continue;
    ++made;

    const Diagnosis found = BisectSeeded(failure, ProberOf(failure.behaviour));
    const bool exact = FixesOf(found) == FixesOf(truth);
    const bool wrong = !BlamesOnly(found, truth) || (found.complete && !exact);
    if (wrong) fmt::print("wrong: failure {}, {}\n", made, failure.kind);
    std::vector<std::string> rows = {cures[knobs] + (figures ? ", with figures" : ", no figures"), "~all"};
    if (knobs > 0) rows.emplace_back("~curable");
    for (const std::string& row : rows) {
      Tally& tally = tallies[row];
      tally.probes.push_back(found.probes);
      tally.gains.push_back(1.0 * variants / found.probes);
      tally.complete += found.complete;
      tally.exact += exact;
      tally.wrong += wrong;
    }
  }
  fmt::print(
      "| failure | count | wrong blame | same as brute force | complete | median probes | most probes | "
      "variants per probe (median) |\n|---|---|---|---|---|---|---|---|\n");
  for (const auto& [row, tally] : tallies) {
    fmt::print("| {} | {} | {} | {} | {} | {} | {} | {:.0f} |\n", row.substr(row[0] == '~'),
               tally.probes.size(), tally.wrong, tally.exact, tally.complete, Median(tally.probes),
               *std::max_element(tally.probes.begin(), tally.probes.end()), Median(tally.gains));
  }
  return tallies.at("~all").wrong == 0 && Median(tallies.at("~curable").probes) <= 30 ? 0 : 1;
}

}  // namespace
}  // namespace kcheck

int main(int argc, char** argv) {
  return kcheck::Measure(argc > 1 ? std::max(1, std::atoi(argv[1])) : 200, argc > 2 ? std::atoi(argv[2]) : 1);
}
