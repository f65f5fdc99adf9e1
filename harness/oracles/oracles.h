// The kinds of oracle. Each holds on to its variant.
#pragma once

#include "harness/oracles/input_sets.h"

namespace kcheck {

// What stands in for a reference where the test has none.
struct Peer {
  std::vector<Buffer> buffers;
  Outputs outputs;
  std::string description;           // "the test's other variants"
  std::optional<Job> maker;          // Where it is another kernel than the one that is compared with it.
  Judged judged = Judged::kAsUsual;  // Any other is that of an input set, whose round is in `maker`.

  bool Fits(const Job& job) const;
};

// The oracle for the test's reference, or else for `peer`. With neither, it compares nothing.
std::unique_ptr<Oracle> OracleFor(const Variant& variant, const Peer* peer = nullptr);

std::unique_ptr<Oracle> MakeOperatorOracle(const Variant& variant);
std::unique_ptr<Oracle> MakeKernelOracle(const Variant& variant);
std::unique_ptr<Oracle> MakeFileOracle(const Variant& variant, const FileReference& stated);
std::unique_ptr<Oracle> MakeRangeOracle(const Variant& variant, const RangeReference& stated);
std::unique_ptr<Oracle> MakeCommandOracle(const Variant& variant, const CommandReference& stated);
std::unique_ptr<Oracle> MakePeerOracle(const Variant& variant, const Peer& peer);
std::unique_ptr<Oracle> MakePoisonOracle(const Variant& variant);

}  // namespace kcheck
