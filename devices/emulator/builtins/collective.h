// What the work-items of a work-group or sub-group do when they meet: the `operation` that Combine is given.
#pragma once

#include <cstdint>

#include "devices/emulator/builtins/signature.h"

namespace kcheck::emulator::builtins {

enum class Operation : uint8_t {
  kAgree,      // Nothing, but the operands must be equal.
  kBroadcast,  // The value of the lane that the operands, which must be equal, name.
  kShuffle,    // The value of the lane that the operand names.
  kFirst,      // The value of the first lane that came.
  kBallot,     // A bit for each of 64 lanes, from the one that the operand names.
  kAdd,
  kMultiply,
  kMin,
  kMax,
  kAnd,
  kOr,
  kXor,
};

// Which lanes an arithmetic operation takes in.
enum class Extent : uint8_t {
  kAll,
  kCluster,  // The operand is its size.
  kInclusive,
  kExclusive,
};

struct Collective {
  Operation operation = Operation::kAgree;
  Extent extent = Extent::kAll;
  Kind kind = Kind::kUnsigned;
  uint8_t bits = 32;

  // In the lower half of a collective's operation. The upper half is the engine's.
  uint32_t Pack() const {
    return static_cast<uint32_t>(operation) | static_cast<uint32_t>(extent) << 4 |
           static_cast<uint32_t>(kind) << 6 | bits << 8;
  }
  static Collective Unpack(uint32_t packed) {
    return {static_cast<Operation>(packed & 15), static_cast<Extent>(packed >> 4 & 3),
            static_cast<Kind>(packed >> 6 & 3), static_cast<uint8_t>(packed >> 8)};
  }
};

}  // namespace kcheck::emulator::builtins
