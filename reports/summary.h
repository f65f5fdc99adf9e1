// What the reports share: how much attention a result needs, and the words for it.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "core/files.h"
#include "core/result.h"

namespace kcheck {

// The most urgent first.
enum class Category {
  kNew,
  kNewFlake,
  kSlower,
  kError,
  kRisk,
  kFixed,
  kKnown,
  kKnownFlake,
  kKnownGap,
  kSkip,
  kBuilt,
  kPass
};
constexpr auto NamesOf(Category /*tag*/) {
  return NameTable("new", "flaky", "slower", "error", "risk", "fixed", "known", "known-flaky", "known-gap",
                   "skip", "built", "pass");
}
Category CategoryOf(const Result& result);

bool HasUnacceptedGap(const Result& result);
// Whether results are missing, beyond the gaps that a baseline accepts.
bool LacksResults(const Run& run);

using CategoryCounts = std::array<int64_t, NamesOf(Category{}).size()>;
CategoryCounts CountCategories(const std::vector<Result>& results);
// "2 new failures, 1 known failure, 45 passed, 3 of them unchecked".
std::string Headline(const std::vector<Result>& results);

// "gemm WG=16 TILE=4".
std::string VariantName(const Result& result);
// `line`, which may be empty, then the cause and message, marked where it is a prediction or compared
// nothing.
std::string WithVerdict(std::string line, const Result& result);
// The fixes, the knobs not involved and how far the search got; none without a diagnosis.
std::vector<std::string> DiagnosisLines(const Result& result);

// "0.4 s", "12 s", "3 min 05 s".
std::string Duration(double seconds);
// A dump's folder, where there is one of that name inside `folder`.
std::optional<Path> DumpFolder(const std::string& name, const Path& folder);

}  // namespace kcheck
