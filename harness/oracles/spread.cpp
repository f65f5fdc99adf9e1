#include "harness/oracles/spread.h"

#include <algorithm>
#include <cmath>

#include "core/varied_rounding.h"

namespace kcheck {
namespace {

// The most that the last rounding to a half adds to a variance. It moves a value by one step and no further,
// so it must not count among the deviations, which the tolerance multiplies.
double VarianceOfStoring(double value) {
  const double step = std::ldexp(1.0, std::max(value == 0 ? -14 : std::ilogb(value), -14) - 10);
  return step * step / 4;
}

VariedRounding RoundingFor(const Job& job, const reference::Arithmetic& arithmetic) {
  std::optional<ElementType> narrowest =
      arithmetic.method.in_half() ? std::optional(ElementType::kHalf) : std::nullopt;
  for (const Buffer& buffer : job.buffers) {
    const ElementType type = buffer.type.element;
    if (IsFloat(type) && (!narrowest || SizeOf(type) < SizeOf(*narrowest))) narrowest = type;
  }
  return {.narrowest = narrowest.value_or(ElementType::kFloat),
          .relaxed = arithmetic.relaxed,
          .flushes = arithmetic.flushes_denormals,
          .truncates = arithmetic.rounds_to_zero || (arithmetic.mad && arithmetic.embedded),
          .half_flushes = arithmetic.half_flushes_denormals,
          .half_truncates = arithmetic.half_rounds_to_zero};
}

}  // namespace

Spread SpreadOf(const std::vector<double>& usual, const std::vector<Tensor>& runs) {
  const ElementType type = runs.at(0).type.element;
  const auto count = static_cast<double>(runs.size());
  Spread spread{std::vector<double>(usual.size()), std::vector<double>(usual.size())};
  for (int64_t i = 0; i < std::ssize(usual); ++i) {
    double sum = 0, squares = 0, farthest = 0;
    for (const Tensor& run : runs) {
      const double moved = run.at(i) == usual[i] ? 0 : run.at(i) - usual[i];
      sum += moved;
      squares += moved * moved;
      farthest = std::max(farthest, std::fabs(moved));
    }
    if (!std::isfinite(squares + usual[i])) continue;
    spread.bias[i] = IsFloat(type) ? std::fabs(sum / count) : farthest;
    if (type == ElementType::kHalf) squares -= count * VarianceOfStoring(usual[i]);
    if (IsFloat(type))
      spread.deviation[i] = std::sqrt(std::max(0.0, squares - sum * sum / count) / (count - 1));
  }
  return spread;
}

Measurement MeasureSpread(Job job, const Round& round, const reference::Arithmetic& arithmetic, int runs,
                          const Runners& runners, const ElementValues* usual) {
  job.rounds = {WithoutRanges(round, job)};
  job.timeout = std::max(job.timeout, Job().timeout);
  ElementValues ordinary;
  if (usual == nullptr) {
    const Emulated once = runners.emulate(job, 1);
    if (once.runs.empty()) return {.findings = once.findings, .why_not = once.why_not};
    usual = &(ordinary = ValuesIn(job.buffers, once.runs[0]));
  }
  job.options += " " + ToOption(RoundingFor(job, arithmetic));
  // A fault that only such rounding brings out is not held against the kernel.
  const Emulated varied = runners.emulate(job, runs);
  Measurement measured{.why_not = varied.why_not};
  for (size_t i = 0; i < usual->size() && !varied.runs.empty(); ++i) {
    std::vector<Tensor> outputs;
    outputs.reserve(varied.runs.size());
    for (const Outputs& run : varied.runs) outputs.push_back({job.buffers[i].type, run[i]});
    measured.spreads.push_back(SpreadOf((*usual)[i], outputs));
  }
  return measured;
}

}  // namespace kcheck
