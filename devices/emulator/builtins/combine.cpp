// The results of work-group and sub-group functions, worked out once all their work-items have come.
#include <CL/cl_half.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>

#include "devices/emulator/builtins/collective.h"
#include "devices/emulator/builtins_contract.h"

namespace kcheck::emulator {
namespace builtins {
namespace {

constexpr uint64_t kAllBits = ~uint64_t{0};

double ToDouble(uint64_t value, int bits) {
  if (bits == 16) return cl_half_to_float(static_cast<cl_half>(value));
  return bits == 32 ? std::bit_cast<float>(static_cast<uint32_t>(value)) : std::bit_cast<double>(value);
}

uint64_t FromDouble(double value, int bits) {
  if (bits == 16) return cl_half_from_double(value, CL_HALF_RTE);
  return bits == 32 ? std::bit_cast<uint32_t>(static_cast<float>(value)) : std::bit_cast<uint64_t>(value);
}

// Bits above the type's width are ignored. Double is wide enough that rounding twice does no harm.
uint64_t Apply(Collective how, uint64_t a, uint64_t b) {
  if (how.kind == Kind::kFloat) {
    const double x = ToDouble(a, how.bits), y = ToDouble(b, how.bits);
    return FromDouble(how.operation == Operation::kAdd        ? x + y
                      : how.operation == Operation::kMultiply ? x * y
                      : how.operation == Operation::kMin      ? std::fmin(x, y)
                                                              : std::fmax(x, y),
                      how.bits);
  }
  const auto rank = [&](uint64_t value) {
    return (value << (64 - how.bits)) ^ (how.kind == Kind::kSigned ? uint64_t{1} << 63 : 0);
  };
  switch (how.operation) {
    case Operation::kAdd:
      return a + b;
    case Operation::kMultiply:
      return a * b;
    case Operation::kMin:
      return rank(a) < rank(b) ? a : b;
    case Operation::kMax:
      return rank(a) > rank(b) ? a : b;
    case Operation::kAnd:
      return a & b;
    case Operation::kOr:
      return a | b;
    default:
      return a ^ b;
  }
}

uint64_t Identity(Collective how) {
  constexpr double kInfinity = std::numeric_limits<double>::infinity();
  const bool is_float = how.kind == Kind::kFloat;
  const uint64_t lowest = how.kind == Kind::kSigned ? uint64_t{1} << (how.bits - 1) : 0;
  switch (how.operation) {
    case Operation::kMultiply:
      return is_float ? FromDouble(1, how.bits) : 1;
    case Operation::kMin:
      return is_float ? FromDouble(kInfinity, how.bits) : lowest - 1;
    case Operation::kMax:
      return is_float ? FromDouble(-kInfinity, how.bits) : lowest;
    case Operation::kAnd:
      return kAllBits;
    default:
      return 0;
  }
}

Lane Join(Collective how, const Lane& a, const Lane& b) {
  if (!a.active || !b.active) return a.active ? a : b;
  return {.value = Apply(how, a.value, b.value),
          .uninitialized = (a.uninitialized | b.uninitialized) != 0 ? kAllBits : 0,
          .active = true};
}

// In a tree, as GPUs do: a running sum would round far worse than theirs.
Lane Reduce(Collective how, std::span<const Lane> lanes) {
  if (lanes.size() == 1) return lanes[0];
  const size_t half = std::bit_ceil(lanes.size()) / 2;
  return Join(how, Reduce(how, lanes.first(half)), Reduce(how, lanes.subspan(half)));
}

void Give(const Lane& result, std::span<Lane> lanes) {
  for (Lane& lane : lanes) {
    lane.value = result.value;
    lane.uninitialized = result.uninitialized;
  }
}

void Scan(Collective how, std::span<Lane> lanes) {
  Lane total{.value = Identity(how)};
  for (Lane& lane : lanes) {
    if (!lane.active) continue;
    const Lane before = total;
    total = Join(how, total, lane);
    Give(how.extent == Extent::kInclusive ? total : before, {&lane, 1});
  }
}

// A lane that does not exist, or did not come, has no value: it is a finding only if that is used.
Lane ValueOf(std::span<const Lane> lanes, uint32_t index) {
  return index < lanes.size() && lanes[index].active ? lanes[index] : Lane{.uninitialized = kAllBits};
}

void Shuffle(std::span<Lane> lanes) {
  thread_local std::vector<Lane> before;
  before.assign(lanes.begin(), lanes.end());
  for (Lane& lane : lanes) Give(ValueOf(before, lane.operand), {&lane, 1});
}

Lane Ballot(std::span<const Lane> lanes, size_t first) {
  Lane votes;
  for (size_t bit = 0; bit < 64 && first + bit < lanes.size(); ++bit) {
    const Lane& lane = lanes[first + bit];
    if (!lane.active) continue;
    votes.value |= uint64_t{lane.value != 0} << bit;
    votes.uninitialized |= uint64_t{lane.uninitialized != 0} << bit;
  }
  return votes;
}

std::string_view CombineLanes(Collective how, std::span<Lane> lanes) {
  const Lane first = *std::ranges::find_if(lanes, &Lane::active);
  const bool agree = std::ranges::all_of(
      lanes, [&](const Lane& lane) { return !lane.active || lane.operand == first.operand; });
  switch (how.operation) {
    case Operation::kAgree:
      return agree ? "" : "the work-items of one call give different arguments, where all must give the same";
    case Operation::kBroadcast:
      Shuffle(lanes);
      return agree ? "" : "the work-items of one broadcast name different sources";
    case Operation::kShuffle:
      Shuffle(lanes);
      return {};
    case Operation::kFirst:
      Give(first, lanes);
      return {};
    case Operation::kBallot:
      Give(Ballot(lanes, first.operand), lanes);
      return {};
    default:
      break;
  }
  if (how.extent == Extent::kInclusive || how.extent == Extent::kExclusive) {
    Scan(how, lanes);
    return {};
  }
  const size_t size = how.extent == Extent::kCluster ? first.operand : lanes.size();
  if (how.extent == Extent::kCluster && (!agree || !std::has_single_bit(size))) {
    return "the size of a cluster is not one power of two for the whole sub-group";
  }
  for (size_t start = 0; start < lanes.size(); start += size) {
    const std::span<Lane> cluster = lanes.subspan(start, std::min(size, lanes.size() - start));
    Give(Reduce(how, cluster), cluster);
  }
  return {};
}

}  // namespace
}  // namespace builtins

std::string_view Combine(uint32_t operation, std::span<Lane> lanes) {
  return builtins::CombineLanes(builtins::Collective::Unpack(operation), lanes);
}

}  // namespace kcheck::emulator
