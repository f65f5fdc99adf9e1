#include "harness/running/checking/checks.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <cstring>

#include "core/npy.h"
#include "harness/running/checking/exact_round.h"
#include "harness/running/checking/user_references.h"
#include "reference/extremes.h"

namespace kcheck {
namespace {

constexpr int64_t kKeptReferenceBytes = int64_t{256} << 20;
constexpr size_t kMostKeptReferences = 64;

// NumPy saves float64 and int64 unless told otherwise, so a file's type need not be the buffer's.
Blob ReadAs(const Path& npy, const Buffer& buffer) {
  const Tensor stored = ReadNpy(npy);
  if (stored.type.count() != buffer.type.count()) throw ToolError(npy.string() + " changed during the run");
  if (stored.type.element == buffer.type.element) return stored.data;
  const std::vector<double> values = ToDoubles(stored);
  const Tensor converted = FromDoubles(buffer.type, values);
  const bool keeps_values =
      ToDoubles(converted) == values &&
      std::all_of(values.begin(), values.end(), [](double value) { return std::fabs(value) < 0x1p53; });
  if (!IsFloat(buffer.type.element) && !keeps_values) {
    throw ToolError(fmt::format("{} holds {} values that the {} buffer '{}' cannot", npy.string(),
                                Name(stored.type.element), Name(buffer.type.element), buffer.name));
  }
  return converted.data;
}

void ExpectFromOperator(const Variant& variant, const reference::Arithmetic& arithmetic, Round& round) {
  const std::vector<Buffer>& buffers = variant.job.buffers;
  std::vector<Tensor> inputs;
  for (size_t i = 0; i < variant.operands.size(); ++i) {
    inputs.push_back(Materialize(variant.operation->inputs[i], round.fills[variant.operands[i]]));
  }
  std::vector<ElementType> types;
  for (const Buffer& buffer : buffers) {
    if (IsOutput(buffer.role)) types.push_back(buffer.type.element);
  }
  const std::vector<Accepted> ranges =
      reference::Expect(*variant.operation, inputs, types, arithmetic, variant.test->tolerance);
  for (size_t i = 0, next = 0; i < buffers.size(); ++i) {
    if (IsOutput(buffers[i].role)) round.accepted[i] = ranges.at(next++);
  }
}

Rounds OperatorRounds(const Variant& variant, const reference::Arithmetic& arithmetic, Round round) {
  ExpectFromOperator(variant, arithmetic, round);
  if (variant.passes_on_outputs) return {round};
  Rounds rounds = UnderEachPoison(round);
  // A written kernel may rely on its data, such as a triangular matrix. A generated one cannot.
  const bool any_values = std::holds_alternative<BuiltInOperator>(variant.test->subject);
  std::vector<Fill> stated;
  for (const int operand : variant.operands) {
    Fill fill = round.fills[operand];
    if (any_values && fill.seed == 0) fill.seed = operand + 1;
    stated.push_back(any_values ? reference::RangeOf(variant.job.buffers[operand].type.element, fill) : fill);
  }
  if (const auto exact = reference::ExactFills(*variant.operation, stated, arithmetic)) {
    for (size_t i = 0; i < exact->size(); ++i) rounds[1].fills[variant.operands[i]] = (*exact)[i];
    rounds[1].exact_sums = true;
    ExpectFromOperator(variant, arithmetic, rounds[1]);
  }
  const std::vector<Fill> winning = reference::WinningFills(*variant.operation, stated);
  for (size_t i = 0; i < winning.size(); ++i) {
    rounds[1 + i].fills[variant.operands[0]] = winning[i];
    rounds[1 + i].exact_sums = true;
    ExpectFromOperator(variant, arithmetic, rounds[1 + i]);
  }
  // The last poison is for what swallows both a NaN and a huge value, as a minimum does. A sum has none.
  if (reference::PropagatesNan(*variant.operation) && (any_values || rounds[1].exact_sums)) rounds.pop_back();
  return rounds;
}

// The range of an integer type as its own bytes; with `upper_half_free`, only 0 to the largest signed value.
void StoreIntegerRange(ElementType type, bool upper_half_free, char* low, char* high) {
  const uint64_t all_ones = ~uint64_t{0} >> (64 - 8 * SizeOf(type));
  const uint64_t least = IsUnsigned(type) || upper_half_free ? 0 : all_ones / 2 + 1;
  const uint64_t most = IsUnsigned(type) && !upper_half_free ? all_ones : all_ones / 2;
  std::memcpy(low, &least, SizeOf(type));
  std::memcpy(high, &most, SizeOf(type));
}

Accepted SaneRange(const Buffer& buffer, unsigned salt, const std::string& seen) {
  const KcType type = ToPortable(buffer.type.element);
  const size_t size = KcSizeOf(type);
  std::string low(seen.size(), '\0'), high = low, poison(size, '\0');
  KcFillPoison(type, poison.data(), 1, KC_POISON_HIGH, salt);
  for (size_t i = 0; i < seen.size() / size; ++i) {
    if (IsFloat(buffer.type.element)) {
      // The huge poison can itself overflow into NaN, so only what was no NaN then must be none now.
      KcStore(type, low.data(), i, std::isnan(KcLoad(type, seen.data(), i)) ? NAN : -INFINITY);
      KcStore(type, high.data(), i, INFINITY);
    } else {
      // The other poisons have their top bit set: an element that held each in turn was never written, and
      // a wide one that kept the top byte of each was only added to.
      const size_t first = size >= 4 ? size - 1 : 0;
      const bool poisoned = seen.compare(i * size + first, size - first, poison, first) == 0;
      StoreIntegerRange(buffer.type.element, poisoned, &low[i * size], &high[i * size]);
    }
  }
  return {MakeBlob(std::move(low)), MakeBlob(std::move(high))};
}

}  // namespace

Round PlainRound(const Variant& variant, Poison poison) {
  const std::vector<Buffer>& buffers = variant.job.buffers;
  Round round{.accepted = std::vector<Accepted>(buffers.size()), .poison = poison};
  for (size_t i = 0; i < buffers.size(); ++i) {
    round.fills.push_back(variant.files[i].empty() ? buffers[i].fill
                                                   : Fill{.data = ReadAs(variant.files[i], buffers[i])});
  }
  return round;
}

Rounds UnderEachPoison(const Round& round) {
  Rounds rounds(3, round);
  for (size_t i = 0; i < rounds.size(); ++i) rounds[i].poison = static_cast<Poison>(i);
  return rounds;
}

std::vector<Accepted> RangesAround(const Variant& variant, const Outputs& expected,
                                   const reference::Arithmetic& arithmetic) {
  std::vector<Accepted> ranges(expected.size());
  for (size_t i = 0; i < expected.size(); ++i) {
    const TensorType& type = variant.job.buffers[i].type;
    if (expected[i])
      ranges[i] = reference::Around({type, expected[i]}, type.element, arithmetic, variant.test->tolerance);
  }
  return ranges;
}

Rounds ReferenceRounds(const Variant& variant, const reference::Arithmetic& arithmetic,
                       const RunOnCpu& run_on_cpu) {
  const Reference& stated = variant.test->reference;
  Round round = PlainRound(variant, Poison::kNan);
  if (std::holds_alternative<KernelReference>(stated)) {
    round.accepted = RangesAround(variant, RunReferenceKernel(variant, round, run_on_cpu), arithmetic);
    Rounds rounds = UnderEachPoison(round);
    if (auto exact = ExactRoundOfKernel(variant, round, arithmetic, run_on_cpu))
      rounds.push_back(std::move(*exact));
    return rounds;
  }
  if (std::holds_alternative<OperatorReference>(stated) || std::holds_alternative<NoReference>(stated)) {
    return variant.operation ? OperatorRounds(variant, arithmetic, std::move(round)) : UnderEachPoison(round);
  }

  std::map<std::string, Tensor> written;
  if (std::holds_alternative<CommandReference>(stated)) written = RunReferenceCommand(variant, round);
  for (size_t i = 0; i < variant.job.buffers.size(); ++i) {
    const Buffer& buffer = variant.job.buffers[i];
    if (!IsOutput(buffer.role)) continue;
    if (const auto* ranges = std::get_if<RangeReference>(&stated)) {
      const auto& [low, high] = ranges->files.at(buffer.name);
      round.accepted[i] = {ReadAs(low, buffer), ReadAs(high, buffer)};
    } else {
      const auto* given = std::get_if<FileReference>(&stated);
      const Tensor expected =
          given != nullptr ? ReadNpy(given->files.at(buffer.name)) : written.at(buffer.name);
      if (expected.type.count() != buffer.type.count()) {
        throw ToolError(fmt::format("the reference for '{}' has the shape {}, not {}", buffer.name,
                                    ToString(expected.type.shape), ToString(buffer.type.shape)));
      }
      round.accepted[i] =
          reference::Around(expected, buffer.type.element, arithmetic, variant.test->tolerance);
    }
  }
  return UnderEachPoison(round);
}

Rounds SanityRounds(const Job& job, Round round, const Outputs& seen) {
  for (size_t i = 0; i < seen.size(); ++i) {
    if (seen[i]) round.accepted[i] = SaneRange(job.buffers[i], i, *seen[i]);
  }
  round.poison = Poison::kNan;
  return {round};
}

Rounds RoundsCache::Get(const Variant& variant, const reference::Arithmetic& arithmetic,
                        const RunOnCpu& run_on_cpu) {
  // Scratch buffers come and go with the schedule, and take no part in the reference.
  std::vector<Buffer> buffers = variant.job.buffers;
  while (!buffers.empty() && buffers.back().role == Role::kScratch) buffers.pop_back();
  const std::string recipe = ReferenceRecipe(variant);

  std::unique_lock lock(mutex_);
  const auto found = std::find_if(entries_.begin(), entries_.end(), [&](const Entry& entry) {
    return entry.test == variant.test && entry.buffers == buffers && entry.recipe == recipe &&
           entry.arithmetic == arithmetic;
  });
  if (found != entries_.end()) {
    entries_.splice(entries_.begin(), entries_, found);
  } else {
    int64_t bytes = 0;
    for (const Buffer& buffer : buffers) bytes += buffer.type.bytes() * (IsOutput(buffer.role) ? 4 : 1);
    // Deferred: the first to ask computes it, at once and outside the lock, and the others wait.
    entries_.push_front({variant.test, buffers, recipe, arithmetic, bytes,
                         std::async(std::launch::deferred,
                                    [=] { return ReferenceRounds(variant, arithmetic, run_on_cpu); })});
    int64_t kept = 0;
    size_t place = 0;
    entries_.remove_if([&](const Entry& entry) {
      kept += entry.bytes;
      return ++place > 2 && (kept > kKeptReferenceBytes || place > kMostKeptReferences);
    });
  }
  const std::shared_future<Rounds> computed = entries_.front().rounds;
  lock.unlock();

  Rounds rounds = computed.get();
  for (Round& round : rounds) {
    round.fills.resize(variant.job.buffers.size());
    round.accepted.resize(variant.job.buffers.size());
  }
  return rounds;
}

void RoundsCache::Forget(const Test& test) {
  const std::lock_guard lock(mutex_);
  entries_.remove_if([&](const Entry& entry) { return entry.test == &test; });
}

}  // namespace kcheck
