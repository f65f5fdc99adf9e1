#include "harness/oracles/exact_round.h"

#include <algorithm>
#include <cmath>
#include <set>

#include "reference/sums.h"

namespace kcheck {
namespace {

// In steps of the outputs' grid. Below the first, the ordinary range is narrower than a term already.
constexpr double kFewestLevels = 0x1p12, kMostLevels = 0x1p22;
// Rounded results end in this many zero bits, taken together, once in 16 million.
constexpr double kConvincingBits = 24;
constexpr int kMostDraws = 16;

// Gives the count of the largest input that it could coarsen.
int64_t CoarsenInputs(const Job& job, Round& round) {
  int64_t largest = 0;
  for (size_t i = 0; i < job.buffers.size(); ++i) {
    const Buffer& buffer = job.buffers[i];
    Fill& fill = round.fills[i];
    if (!IsInput(buffer.role) || !IsFloat(buffer.type.element) || fill.data || fill.low == fill.high)
      continue;
    fill.step = std::max(fill.step, std::ldexp(1.0, std::ilogb(fill.high / 2 - fill.low / 2)));
    largest = std::max(largest, buffer.type.count());
  }
  return largest;
}

// What one output has held, over several draws of the inputs.
class GridEvidence {
 public:
  void Add(const Tensor& output) {
    spread_ = reference::Merged(spread_, reference::SpreadOf(output));
    for (int64_t i = 0; i < output.type.count() && large_.size() < kConvincingBits; ++i) {
      if (std::fabs(output.at(i)) > spread_.largest / 2) large_.insert(output.at(i));
    }
  }
  bool Refutes() const { return !spread_.finite || spread_.levels() > kMostLevels; }
  bool Convinces() const {
    return static_cast<double>(large_.size()) * std::log2(0x1p24 / spread_.levels()) >= kConvincingBits;
  }
  const reference::Spread& spread() const { return spread_; }

 private:
  reference::Spread spread_;
  std::set<double> large_;
};

}  // namespace

std::optional<Round> ExactRoundOfKernel(const Variant& variant, const Round& plain,
                                        const reference::Arithmetic& arithmetic,
                                        const std::function<Outputs(const Round&)>& outputs_of) {
  const std::vector<Buffer>& buffers = variant.job.buffers;
  Round round{.fills = plain.fills, .accepted = std::vector<Accepted>(buffers.size()), .exact_sums = true};
  const int64_t terms = CoarsenInputs(variant.job, round);
  const auto sums = std::ranges::find_if(buffers, [&](const Buffer& buffer) {
    return IsOutput(buffer.role) && buffer.type.element == ElementType::kFloat && buffer.type.count() < terms;
  });
  if (sums == buffers.end() || terms < kFewestLevels / 4 || variant.test->tolerance) return std::nullopt;

  const size_t index = sums - buffers.begin();
  GridEvidence evidence;
  for (int draw = 0; draw < kMostDraws; ++draw) {
    for (Fill& fill : round.fills) ++fill.seed;
    Outputs outputs;
    try {
      outputs = outputs_of(round);
    } catch (const ToolError&) {
      return std::nullopt;  // It may rely on its inputs being distinct.
    }
    const Tensor output{sums->type, outputs[index]};
    evidence.Add(output);
    if (evidence.Refutes() || evidence.spread().largest == 0) break;
    if (!evidence.Convinces()) continue;
    if (evidence.spread().levels() < kFewestLevels) break;
    round.accepted = RangesAround(variant, outputs, arithmetic);
    round.accepted[index] = reference::Around(output, ElementType::kFloat, arithmetic,
                                              Tolerance{.absolute = evidence.spread().grid / 2});
    return round;
  }
  return std::nullopt;
}

}  // namespace kcheck
