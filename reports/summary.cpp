// The categories and the wording that the reports share.
#include "reports/summary.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "core/text.h"
#include "reports/times.h"

namespace kcheck {
namespace {

std::string ChangesInWords(const Result& result, const KnobValues& changed) {
  std::vector<std::string> changes;
  for (const auto& change : changed) {
    const auto before = std::find_if(result.knobs.begin(), result.knobs.end(),
                                     [&](const auto& knob) { return knob.first == change.first; });
    changes.push_back(fmt::format("{} {}→ {}", change.first,
                                  before == result.knobs.end() ? "" : ToString(before->second) + " ",
                                  ToString(change.second)));
  }
  return Join(changes, " and ");
}

std::string FixLine(const Result& result, const Fix& fix) {
  std::string line = "fix: " + ChangesInWords(result, fix.changes);
  if (fix.needed) {
    const std::string_view unit = result.verdict.cause ? FactsOf(*result.verdict.cause).unit : "";
    line += fmt::format(" (needs {}{}{})", WithCommas(*fix.needed), unit.empty() ? "" : " ", unit);
  }
  line += fix.numerics != Numerics::kChecked ? "; its numbers were not checked"
          : result.voted                     ? "; its numbers match most variants', which may share a fault"
                                             : "; its numbers match";
  if (fix.risk) line += fmt::format(", but there is a risk of {}", Name(*fix.risk));
  if (fix.kernel_seconds) line += "; takes " + TimeInWords(*fix.kernel_seconds);
  return line;
}

}  // namespace

Category CategoryOf(const Result& result) {
  const Status status = result.verdict.status;
  if (result.pace() == Pace::kSlower) return Category::kSlower;
  if (result.standing == Standing::kKnown) {
    if (result.verdict.left_out && !result.verdict.failed()) return Category::kKnownGap;
    return status == Status::kFlaky ? Category::kKnownFlake : Category::kKnown;
  }
  if (status == Status::kFail) return Category::kNew;
  if (status == Status::kFlaky) return Category::kNewFlake;
  if (status == Status::kError) return Category::kError;
  if (status == Status::kSkip) return Category::kSkip;
  if (result.standing == Standing::kFixed) return Category::kFixed;
  if (status == Status::kRisk) return Category::kRisk;
  return status == Status::kBuilt ? Category::kBuilt : Category::kPass;
}

bool HasUnacceptedGap(const Result& result) {
  return result.verdict.left_out && !result.gap_accepted && CategoryOf(result) != Category::kKnownGap;
}

bool LacksResults(const Run& run) {
  return !run.complete && (!run.only_left_out || std::ranges::any_of(run.results, HasUnacceptedGap));
}

CategoryCounts CountCategories(const std::vector<Result>& results) {
  CategoryCounts counts{};
  for (const Result& result : results) ++counts[static_cast<size_t>(CategoryOf(result))];
  return counts;
}

std::string Headline(const std::vector<Result>& results) {
  constexpr auto kWords =
      NameTable("new failure", "new flake", "new slowdown", "error", "risk", "fixed", "known failure",
                "known flake", "accepted gap", "skipped", "compiled", "passed");
  const CategoryCounts counts = CountCategories(results);
  std::vector<std::string> parts;
  for (size_t i = 0; i < counts.size(); ++i) {
    if (counts[i] == 0) continue;
    parts.push_back(kWords[i].ends_with("ed") ? fmt::format("{} {}", WithCommas(counts[i]), kWords[i])
                                              : Counted(counts[i], kWords[i]));
  }
  // A program has no numbers of its own to check.
  const int64_t unchecked = std::ranges::count_if(results, [](const Result& result) {
    return CategoryOf(result) == Category::kPass && !result.is_program &&
           result.verdict.numerics == Numerics::kUnchecked;
  });
  if (unchecked > 0) parts.push_back(fmt::format("{} of them unchecked", WithCommas(unchecked)));
  return parts.empty() ? "nothing ran" : Join(parts, ", ");
}

std::string VariantName(const Result& result) {
  return result.knobs.empty() ? result.test : result.test + " " + ToString(result.knobs);
}

std::string WithVerdict(std::string line, const Result& result) {
  const Verdict& verdict = result.verdict;
  std::vector<std::string> remarks;
  if (verdict.evidence == Evidence::kPredicted) remarks.emplace_back("predicted");
  if (verdict.status == Status::kBuilt) remarks.emplace_back("not launched");
  if (!verdict.unchecked_because.empty()) {
    remarks.push_back("numbers unchecked: " + verdict.unchecked_because);
  } else if (verdict.status == Status::kPass && verdict.numerics == Numerics::kUnchecked) {
    remarks.emplace_back("numbers unchecked");
  }
  if (!result.tolerance.empty()) remarks.push_back("tolerance " + result.tolerance);
  if (result.standing == Standing::kFixed) remarks.emplace_back("it was expected to fail");

  const auto append = [&](const std::string& part) { line += (line.empty() ? "" : ": ") + part; };
  const std::string cause = verdict.cause ? ReplaceAll(Name(*verdict.cause), "-", " ") : "";
  if (!cause.empty() && !ReplaceAll(verdict.message, "-", " ").starts_with(cause)) append(cause);
  if (!verdict.message.empty()) append(verdict.message);
  if (result.kernel_seconds) append(PaceInWords(result));
  return remarks.empty() ? line : fmt::format("{}{}({})", line, line.empty() ? "" : " ", Join(remarks, "; "));
}

std::vector<std::string> DiagnosisLines(const Result& result) {
  if (!result.diagnosis) return {};
  const Diagnosis& diagnosis = *result.diagnosis;
  std::vector<std::string> lines;
  lines.reserve(diagnosis.fixes.size() + 2);
  for (const Fix& fix : diagnosis.fixes) lines.push_back(FixLine(result, fix));
  for (const KnobValues& changes : diagnosis.unconfirmed) {
    lines.push_back(fmt::format("not confirmed: {} {}", ChangesInWords(result, changes),
                                result.voted && result.verdict.cause == Cause::kWrongResult
                                    ? "agrees with the other variants, which may share a fault"
                                    : "runs, but its check could not have failed"));
  }
  if (!diagnosis.complete) {
    lines.push_back(fmt::format("the search stopped early, after {}: there may be {}",
                                Counted(diagnosis.probes, "probe"),
                                diagnosis.fixes.empty() ? "a fix" : "other or nearer fixes"));
    return lines;
  }
  std::vector<std::string> idle;
  for (const auto& knob : result.knobs) {
    if (std::count(diagnosis.responsible.begin(), diagnosis.responsible.end(), knob.first) == 0) {
      idle.push_back(knob.first);
    }
  }
  if (diagnosis.fixes.empty() && diagnosis.unconfirmed.empty()) {
    lines.emplace_back("no knob cures it");
  } else if (!idle.empty() && result.verdict.status != Status::kRisk) {  // An estimate clears no knob.
    lines.push_back("not involved: " + Join(idle, ", "));
  }
  if (diagnosis.inferred) lines.emplace_back("some schedules were ruled out by measured figures, not run");
  return lines;
}

std::string Duration(double seconds) {
  const int64_t whole = std::llround(seconds);
  if (seconds < 10) return fmt::format("{:.1f} s", seconds);
  if (whole < 60) return fmt::format("{} s", whole);
  return whole < 3600 ? fmt::format("{} min {:02} s", whole / 60, whole % 60)
                      : fmt::format("{} h {:02} min", whole / 3600, whole / 60 % 60);
}

std::optional<Path> DumpFolder(const std::string& name, const Path& folder) {
  if (name.empty()) return std::nullopt;
  std::error_code error;
  Path dump = std::filesystem::canonical(folder / name, error);
  if (error || !std::filesystem::is_directory(dump, error)) return std::nullopt;
  const Path inside = dump.lexically_relative(std::filesystem::canonical(folder, error));
  if (inside.empty() || inside == "." || *inside.begin() == "..") return std::nullopt;
  return dump;
}

}  // namespace kcheck
