#include "harness/oracles/tied_indices.h"

#include <algorithm>
#include <cmath>

#include "harness/oracles/operator_buffers.h"

namespace kcheck {
namespace {

bool LeavesChoice(const Rounds& rounds, size_t buffer) {
  return std::ranges::any_of(rounds, [&](const Round& round) {
    return round.accepted[buffer] && *round.accepted[buffer].low != *round.accepted[buffer].high;
  });
}

// Puts a right index in place of each that points to another key, or that its row has already had.
void MendIndices(const Operation& operation, const Tensor& keys, const Tensor& sorted,
                 std::vector<double>& indices) {
  const Shape& shape = keys.type.shape;
  const int64_t rank = std::ssize(shape), axis = (operation.Integer("axis", -1) + rank) % rank;
  const int64_t length = shape[axis], stride = ElementCount(Shape(shape.begin() + axis + 1, shape.end()));
  const int64_t rows = keys.type.count() / length, kept = std::ssize(indices) / rows;
  for (int64_t row = 0; row < rows; ++row) {
    std::vector<bool> taken(length);
    for (int64_t i = 0; i < kept; ++i) {
      const int64_t place = (row / stride * kept + i) * stride + row % stride;
      const auto fits = [&](int64_t index) {
        const double key = keys.at((row / stride * length + index) * stride + row % stride);
        return !taken[index] && (key == sorted.at(place) || std::isnan(key + sorted.at(place)));
      };
      // The device has held it against a range within the row.
      auto index = static_cast<int64_t>(indices[place]);
      if (fits(index)) {
        taken[index] = true;
        continue;
      }
      for (index = 0; index + 1 < length && !fits(index);) ++index;
      indices[place] = static_cast<double>(index);
      return;
    }
  }
}

}  // namespace

Check WithTiesSettled(Check check, const Variant& variant) {
  const Operation& operation = variant.operation.value();
  const OperatorBuffers placing(variant);
  const std::vector<int>& outputs = placing.results();
  if (operation.name == "nms" && check.blind_because.empty() && LeavesChoice(check.rounds, outputs[0]))
    check.blind_because =
        "scores tie, or an overlap lies at the threshold, so many lists of boxes would pass";
  const bool orders = operation.name == "sort" || operation.name == "top_k";
  if (!orders || outputs.size() < 2 || variant.test->tolerance || !LeavesChoice(check.rounds, outputs[1]))
    return check;
  check.next_round = [operation, outputs, placing](const Job& /*job*/, Round round,
                                                   const Outputs& seen) -> std::optional<Round> {
    const Tensor given = placing.Output(1, seen[outputs[1]]);
    std::vector<double> indices = ToDoubles(given);
    MendIndices(operation, placing.Input(0, round), placing.Output(0, seen[outputs[0]]), indices);
    const Blob mended = FromDoubles(given.type, indices).data;
    if (*mended == *given.data) return std::nullopt;
    round.accepted[outputs[1]] = placing.Placed(1, {mended, mended}, given.type.element, round);
    round.about = "equal keys may come in any order, but each index must point to its key, and only once";
    return round;
  };
  return check;
}

}  // namespace kcheck
