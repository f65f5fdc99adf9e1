#include "harness/capture/against/difference_dump.h"

#include <algorithm>
#include <cmath>

#include "core/emulator_folder.h"
#include "core/patch.h"
#include "harness/running/failure_dump.h"

namespace kcheck::capture {
namespace {

Blob Patched(std::string bytes, std::string_view patch) {
  ApplyPatch(patch, bytes);
  return MakeBlob(std::move(bytes));
}

// The column is the whole of its buffer's type. What the comparison let through stays accepted.
Accepted RangeOfColumn(const LaunchPair& pair, size_t index, size_t wrong_side, const Blob& expected) {
  const WrittenColumn& column = pair.elements().columns()[index];
  std::vector<bool> is_wrong(column.offsets.size());
  for (const Mismatch& mismatch : pair.Mismatches()) {
    for (const int64_t element : mismatch.column == index ? mismatch.wrong : Shape())
      is_wrong[element] = true;
  }
  std::string low = *expected, high = *expected;
  const auto [least, most] = LimitsOf(column.type);
  for (int64_t i = 0; i < std::ssize(column.offsets); ++i) {
    const double right = pair.values(1 - wrong_side)[index].at(i),
                 actual = pair.values(wrong_side)[index].at(i);
    double width = pair.allowance().WidthAt(index, i);
    if (!is_wrong[i] && std::isfinite(right - actual)) width = std::max(width, std::fabs(right - actual));
    if (width == 0 || (!std::isfinite(right) && !std::isinf(width))) continue;
    const size_t at = column.offsets[i] / SizeOf(column.type);
    // A NaN as the low end admits anything.
    KcStore(ToPortable(column.type), low.data(), at,
            std::isinf(width) ? NAN : std::max(least, right - width));
    KcStore(ToPortable(column.type), high.data(), at,
            std::isinf(width) ? most : std::min(most, right + width));
  }
  return {MakeBlob(std::move(low)), MakeBlob(std::move(high))};
}

}  // namespace

std::optional<Dump> DumpOfDifference(const LaunchPair& pair, size_t wrong_side, const Replay& replay,
                                     const Finding& finding) {
  uint64_t bytes = 0;
  for (const auto& mirror : pair.before()) bytes += mirror->bytes().size();
  if (bytes > kMostDumpedBytes) return std::nullopt;

  const Side &wrong = pair.side(wrong_side), &right = pair.side(1 - wrong_side);
  const std::vector<WrittenColumn>& columns = pair.elements().columns();
  Attempt attempt{.job = wrong.job, .compared = true};
  Round& round = attempt.job.rounds.emplace_back();
  for (size_t i = 0; i < attempt.job.buffers.size(); ++i) {
    Buffer& buffer = attempt.job.buffers[i];
    const std::string& before = pair.before()[i]->bytes();
    buffer.fill = round.fills.emplace_back(Fill{.data = MakeBlob(before)});
    Accepted& range = round.accepted.emplace_back();
    Blob& actual = attempt.outcome.outputs.emplace_back();
    const auto column = std::ranges::find(columns, i, &WrittenColumn::buffer);
    if (column == columns.end()) {
      if (buffer.role == Role::kInout) range = {buffer.fill.data, buffer.fill.data};
      continue;
    }
    ObservedBuffer use = replay.uses[i];
    use.before = buffer.fill.data;
    use.after = Patched(before, right.changes[i]);
    buffer.role = Role::kInout;
    actual = Patched(before, wrong.changes[i]);
    if (use.layout.Uniform() && !use.layout.Padded()) {
      if (!buffer.image) buffer.type = {column->type, {std::ssize(before) / SizeOf(column->type)}};
      range = RangeOfColumn(pair, column - columns.begin(), wrong_side, use.after);
    } else {
      use.may_write = true;
      const ReplayedBuffer structs = PlanReplay(use, wrong.job.options);
      buffer.type = structs.before.type;
      range = structs.range ? structs.range : Accepted{use.after, use.after};
    }
    attempt.outcome.faults.push_back({.buffer = static_cast<int>(i)});
  }

  Result result{.test = finding.kernel,
                .device = wrong.target.name(),
                .verdict = {.status = finding.status, .numerics = Numerics::kChecked, .findings = {finding}},
                .identity = HeadingOf(finding) + std::to_string(finding.launch)};
  LeadWith(finding, result.verdict);
  return DumpOf(result, attempt, *replay.program, wrong.target);
}

}  // namespace kcheck::capture
