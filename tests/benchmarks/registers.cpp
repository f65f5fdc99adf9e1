// Compares the estimate of live values with ptxas's count, on the generated kernels of case files: each `op:`
// test at its default schedule and at one seeded random schedule.
//
//   build/registers_benchmark cases/ssd.yaml cases/resnet18.yaml
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <random>

#include "devices/compilers/clang.h"
#include "devices/compilers/vendor.h"
#include "harness/diagnosis/limits.h"
#include "harness/diagnosis/messages.h"
#include "harness/loading/case_file.h"
#include "harness/loading/profile_file.h"
#include "harness/targets/prediction.h"
#include "kernels/generator.h"

namespace kcheck {
namespace {

struct Counts {
  std::vector<double> estimated;
  std::vector<double> counted;
};

Bindings RandomSchedule(const kernels::ScheduleSpace& space, std::mt19937& random) {
  while (true) {
    Bindings schedule;
    for (const Knob& knob : space.knobs) schedule[knob.name] = knob.values[random() % knob.values.size()];
    const auto holds = [&](const Expression& rule) { return rule.Evaluate(schedule) != 0; };
    if (std::all_of(space.where.begin(), space.where.end(), holds)) return schedule;
  }
}

void Measure(const std::string& name, const Job& job, const Profile& board, Counts& counts) {
  const std::vector<KernelFigures> counted = FiguresInLog(BuildWithVendor(job, board, {}).outcome.build_log);
  for (const KernelFigures& kernel : InspectSource(job, board, Features::kKnown).outcome.kernels) {
    const KernelFigures* real = FiguresOf(counted, kernel.kernel);
    if (real == nullptr || !real->registers) continue;
    counts.estimated.push_back(std::min<double>(kernel.registers.value_or(0), 255));
    counts.counted.push_back(real->registers.value_or(0));
    fmt::print("{:<24} {:<20} {:>4} {:>4}\n", name, kernel.kernel, counts.estimated.back(),
               counts.counted.back());
  }
}

double Correlation(const std::vector<double>& x, const std::vector<double>& y) {
  const auto covariance = [](const std::vector<double>& a, const std::vector<double>& b) {
    return std::inner_product(a.begin(), a.end(), b.begin(), 0.0) -
           std::reduce(a.begin(), a.end()) * std::reduce(b.begin(), b.end()) / a.size();
  };
  return covariance(x, y) / std::sqrt(covariance(x, x) * covariance(y, y));
}

void Summarize(const Counts& counts, const Profile& board) {
  std::vector<double> ratios;
  std::array<std::array<int, 2>, 2>
      refused{};  // By the count's verdict on a group of 1,024, then the estimate's.
  const auto too_many = [&](double registers) {
    return WorkItemsFor(std::lround(registers), board) < 1024 ? 1 : 0;
  };
  for (size_t i = 0; i < counts.counted.size(); ++i) {
    ratios.push_back(counts.estimated[i] / counts.counted[i]);
    ++refused[too_many(counts.counted[i])][too_many(counts.estimated[i])];
  }
  std::sort(ratios.begin(), ratios.end());
  const size_t n = ratios.size();
  fmt::print(
      "{} kernels; correlation {:.2f}; estimate / count: median {:.2f}, 10th to 90th percentile {:.2f} to "
      "{:.2f}\n",
      n, Correlation(counts.estimated, counts.counted), ratios[n / 2], ratios[n / 10], ratios[n * 9 / 10]);
  fmt::print(
      "too many for a work-group of 1,024: both say so {}, only ptxas {}, only the estimate {}, neither {}\n",
      refused[1][1], refused[1][0], refused[0][1], refused[0][0]);
}

void Compare(const std::vector<std::string>& files) {
  const Profile board = FindProfile("ptxas-sm90").value_or(Profile{});
  IsCompileOnly(board);  // Says what to install.
  std::mt19937 random(1);
  Counts counts;
  for (const std::string& file : files) {
    for (const Test& test : LoadCaseFile(file, {}).tests) {
      const auto* subject = std::get_if<BuiltInOperator>(&test.subject);
      if (subject == nullptr) continue;
      Operation operation = subject->operation;
      for (const BufferSpec& input : test.buffers) {
        operation.inputs.push_back({input.element, Evaluate(input.shape, test.space.params)});
      }
      const kernels::ScheduleSpace space = kernels::SpaceOf(operation);
      for (const Bindings& schedule : {space.defaults, RandomSchedule(space, random)}) {
        Measure(test.name, kernels::Generate(operation, schedule).job, board, counts);
      }
    }
  }
  if (counts.counted.empty()) throw InputError("name case files that have `op:` tests");
  Summarize(counts, board);
}

}  // namespace
}  // namespace kcheck

int main(int argc, char** argv) {
  try {
    kcheck::Compare({argv + 1, argv + argc});
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
  }
}
