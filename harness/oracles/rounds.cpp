#include "harness/oracles/rounds.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "core/npy.h"
#include "core/source_tokens.h"
#include "core/text.h"
#include "harness/oracles/normalized.h"

namespace kcheck {

// NumPy saves float64 and int64 unless told otherwise, so a file's type need not be the buffer's.
Blob ReadAs(const Path& npy, const Buffer& buffer) {
  const Tensor stored = ReadNpy(npy);
  if (stored.type.count() != buffer.type.count()) throw ToolError(npy.string() + " changed during the run");
  if (stored.type.element == buffer.type.element) return stored.data;
  const std::vector<double> values = ToDoubles(stored);
  const Tensor converted = FromDoubles(buffer.type, values);
  const bool keeps_values = ToDoubles(converted) == values && std::ranges::all_of(values, [](double value) {
                              return std::fabs(value) < 0x1p53;
                            });
  if (!IsFloat(buffer.type.element) && !keeps_values) {
    throw ToolError(fmt::format("{} holds {} values that the {} buffer '{}' cannot", npy.string(),
                                Name(stored.type.element), Name(buffer.type.element), buffer.name));
  }
  return converted.data;
}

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
  Rounds rounds;
  for (const Poison poison : {Poison::kNan, Poison::kHigh, Poison::kLow})
    rounds.emplace_back(round).poison = poison;
  return rounds;
}

Round WithoutRanges(const Round& round, const Job& job) {
  Round bare{
      .fills = round.fills, .accepted = std::vector<Accepted>(job.buffers.size()), .poison = round.poison};
  bare.fills.resize(job.buffers.size());
  return bare;
}

ElementValues ValuesIn(const std::vector<Buffer>& buffers, const Outputs& outputs) {
  ElementValues values(std::min(buffers.size(), outputs.size()));
  for (size_t i = 0; i < values.size(); ++i) {
    if (outputs[i] && IsOutput(buffers[i].role)) values[i] = ToDoubles({buffers[i].type, outputs[i]});
  }
  return values;
}

bool AreSame(const Outputs& one, const Outputs& other) {
  for (size_t i = 0; i < std::min(one.size(), other.size()); ++i) {
    if (one[i] && other[i] && *one[i] != *other[i]) return false;
  }
  return true;
}

KcComparison CompareRanges(const Tensor& output, const Accepted& ranges) {
  return KcCompare(ToPortable(output.type.element), output.type.count(), output.data->data(),
                   ranges.low->data(), ranges.high->data(), nullptr);
}

bool Accepts(const Job& job, const std::vector<Accepted>& ranges, const Outputs& outputs) {
  for (size_t i = 0; i < outputs.size(); ++i) {
    if (outputs[i] && ranges[i] && !Accepts({job.buffers[i].type, outputs[i]}, ranges[i])) return false;
  }
  return true;
}

bool Names(std::string_view source, const std::vector<std::string_view>& words) {
  const auto is_one = [&](const SourceToken& token) { return std::ranges::count(words, token.text) > 0; };
  return std::ranges::any_of(words, [&](std::string_view word) { return Contains(source, word); }) &&
         std::ranges::any_of(Tokenize(source), [&](const SourceToken& token) {
           return token.is_directive() ? std::ranges::any_of(token.Parts(), is_one) : is_one(token);
         });
}

bool HasLinearSampler(const Job& job) {
  const auto filters = [](const Launch& launch) {
    return std::ranges::any_of(launch.args, [](const Argument& argument) { return argument.sampler.linear; });
  };
  return std::ranges::any_of(job.launches, filters) || Names(job.source, {"CLK_FILTER_LINEAR"});
}

reference::Arithmetic ArithmeticOn(const Profile& machine, const Variant& variant) {
  reference::Arithmetic arithmetic = reference::ArithmeticOf(machine, variant.job.options, variant.method);
  // In the full profile vload_half and vstore_half keep denormals, whatever the options. Images need not.
  const auto may_flush_halves = [](const Job& job) {
    return Contains(job.source, "cl_khr_fp16") ||
           std::ranges::any_of(job.buffers, [](const Buffer& buffer) { return buffer.image.has_value(); });
  };
  arithmetic.half_flushes_denormals &= arithmetic.embedded || may_flush_halves(variant.job) ||
                                       (variant.reference_job && may_flush_halves(*variant.reference_job));
  return arithmetic;
}

std::vector<Accepted> RangesAround(const Variant& variant, const Outputs& expected,
                                   const reference::Arithmetic& arithmetic) {
  std::vector<Accepted> ranges(std::max(expected.size(), variant.job.buffers.size()));
  for (size_t i = 0; i < expected.size(); ++i) {
    if (!expected[i]) continue;
    const Buffer& buffer = variant.job.buffers[i];
    // Devices may round a float to either neighbouring level.
    const std::optional<Tolerance> tolerance =
        !variant.test->tolerance && IsNormalized(buffer) ? Tolerance{.absolute = 1} : variant.test->tolerance;
    ranges[i] = reference::Around({buffer.type, expected[i]}, buffer.type.element, arithmetic, tolerance);
  }
  return ranges;
}

Digest DigestOfInputs(const Variant& variant) {
  Digest digest;
  // Scratch buffers come and go with the schedule, and take no part in the reference.
  for (size_t i = 0; i < variant.job.buffers.size(); ++i) {
    if (variant.job.buffers[i].role == Role::kScratch) continue;
    digest.Add(static_cast<int64_t>(i)).Add(variant.job.buffers[i]);
    // A stated fill turns the further rounds off, even where it is the default one.
    if (i < variant.test->buffers.size() && variant.test->buffers[i].fill) digest.Add("stated");
    if (!variant.files[i].empty()) digest.AddFile(variant.files[i]);
  }
  if (const auto& tolerance = variant.test->tolerance)
    digest.Add(tolerance->absolute).Add(tolerance->relative);
  return digest;
}

}  // namespace kcheck
