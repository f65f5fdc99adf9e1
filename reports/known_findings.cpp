#include "reports/known_findings.h"

#include <fnmatch.h>

#include <algorithm>
#include <cctype>

#include "core/source_tokens.h"
#include "core/test.h"
#include "core/text.h"

namespace kcheck {
namespace {

using Entry = Baseline::KnownFinding;

// A name that was written as it is may hold the signs of a pattern.
bool Fits(const std::string& pattern, const std::string& name, int flags = 0) {
  return pattern.empty() || pattern == ValidUtf8(name) || fnmatch(pattern.c_str(), name.c_str(), flags) == 0;
}

// The pattern may leave out folders at the start.
bool FitsPath(const std::string& pattern, const std::string& path) {
  if (Fits(pattern, path)) return true;
  const size_t slash = path.find('/');
  return slash != std::string::npos && FitsPath(pattern, path.substr(slash + 1));
}

// Without blanks and comments.
std::string WordsOfLine(std::string_view line, bool with_numbers) {
  std::string words;
  for (const SourceToken& token : Tokenize(line))
    words += !with_numbers && std::isdigit(static_cast<unsigned char>(token.text[0])) != 0 ? "0" : token.text;
  return words;
}

// Those of its lines, and its callers', that the entry does not have. Each line of the entry stands for one.
std::vector<std::string> LinesBeyond(const Entry& entry, Finding finding) {
  std::vector<std::string> unused = entry.code, beyond;
  std::set<std::tuple<std::string, int, std::string>> seen;
  ForEachFrame(finding, [&](const StackFrame& frame) {
    const std::string line = ValidUtf8(Trim(frame.text));
    if (line.empty() || !seen.emplace(frame.file, frame.line, line).second) return;
    // A source that is in no file comes from a generator, which writes the sizes into it.
    const auto words = [&](const std::string& text) { return WordsOfLine(text, !frame.file.empty()); };
    const auto same = std::ranges::find(unused, words(line), words);
    same == unused.end() ? beyond.push_back(line) : void(unused.erase(same));
  });
  // The host's lines are not at hand, so the function stands for them.
  if (const StackFrame* place = finding.calls.empty() ? nullptr : FirstPlaceOf(finding)) {
    const std::string function = BareFunction(*place);
    if (!function.empty() && std::ranges::count(unused, function) == 0) beyond.push_back(function);
  }
  return beyond;
}

std::string FileOf(const Finding& finding, const Baseline& baseline) {
  const StackFrame* place = finding.sites.empty() ? FirstPlaceOf(finding) : finding.sites.data();
  return place == nullptr || place->file.empty() ? "" : baseline.PathFor(place->file);
}

bool Accepts(const Entry& entry, const VariantKey& key, const Finding& finding, const Baseline& baseline) {
  if (!Fits(entry.kernel, finding.kernel) || !Fits(entry.device, key.device, FNM_CASEFOLD) ||
      !Fits(entry.cause, std::string(Name(finding.cause))) || !Fits(entry.test, key.test) ||
      !FitsPath(entry.case_file, key.case_file)) {
    return false;
  }
  if (!Fits(entry.message, finding.summary) && FaultName(entry.message) != FaultName(finding.summary))
    return false;
  const std::string file = FileOf(finding, baseline);
  if (entry.code.empty()) return FitsPath(entry.file, file);
  // Its lines tell enough where the sources are not at hand.
  return (file.empty() || FitsPath(entry.file, file)) && LinesBeyond(entry, finding).empty();
}

std::string SeenIn(const VariantKey& key) {
  return Hash(Join({key.case_file, key.test, ToString(KnobValues(key.knobs.begin(), key.knobs.end()))}, "\n"))
      .substr(0, 8);
}

bool IsNeededBy(const Entry& entry, const Result& result, const Baseline& baseline) {
  return std::ranges::any_of(result.verdict.findings, [&](const Finding& finding) {
    return Accepts(entry, baseline.KeyFor(result), finding, baseline);
  });
}

// The entries that it clears.
std::vector<size_t> ClearedBy(const Result& result, const Baseline& baseline) {
  const Verdict& verdict = result.verdict;
  const std::optional<OwnFailure> own = OwnFailureOf(verdict);
  const bool ran = verdict.status == Status::kPass || verdict.needs_diagnosis();
  const bool refused = std::ranges::any_of(verdict.findings, [](const Finding& finding) {
    return finding.fails() && FactsOf(finding.cause).stage != CauseFacts::Stage::kRun;
  });
  const bool ran_to_end = !refused && (!own || (!result.is_program && own->cause == Cause::kWrongResult));
  if (baseline.findings.empty() || !ran || !ran_to_end || verdict.left_out ||
      !verdict.unchecked_because.empty())
    return {};
  const VariantKey key = baseline.KeyFor(result);
  const std::string seen = SeenIn(key);
  std::vector<size_t> cleared;
  for (size_t i = 0; i < baseline.findings.size(); ++i) {
    const Entry& entry = baseline.findings[i];
    if (entry.seen == seen && entry.device == key.device && !IsNeededBy(entry, result, baseline) &&
        (!result.is_program || entry.kernel.empty() ||
         std::ranges::count(verdict.launched, entry.kernel) > 0))
      cleared.push_back(i);
  }
  return cleared;
}

}  // namespace

bool IsKnownFinding(const Baseline& baseline, const Result& result, const Finding& finding) {
  if (baseline.findings.empty()) return false;
  const VariantKey key = baseline.KeyFor(result);
  return std::ranges::any_of(baseline.findings,
                             [&](const Entry& entry) { return Accepts(entry, key, finding, baseline); });
}

bool ClearsKnownFinding(const Baseline& baseline, const Result& result) {
  return !ClearedBy(result, baseline).empty();
}

Entry& AddKnownFinding(const Result& result, const Finding& finding, Baseline& baseline) {
  const VariantKey key = baseline.KeyFor(result);
  const Entry fresh{.device = key.device,
                    .case_file = result.case_file.starts_with(kCommandLineMark) ? "" : key.case_file,
                    .test = key.test,
                    .cause = std::string(Name(finding.cause)),
                    .kernel = finding.kernel,
                    .file = ValidUtf8(FileOf(finding, baseline)),
                    .message = finding.summary,
                    // One clean run does not show that a flake is gone.
                    .seen = result.verdict.status == Status::kFlaky ? "" : SeenIn(key)};
  const auto like = std::ranges::find(baseline.findings, fresh.Identity(), &Entry::Identity);
  Entry& entry = like != baseline.findings.end() ? *like : baseline.findings.emplace_back(fresh);
  std::ranges::move(LinesBeyond(entry, finding), std::back_inserter(entry.code));
  return entry;
}

void DropClearedFindings(const Run& run, Baseline& baseline) {
  std::set<size_t, std::greater<>> cleared;
  for (const Result& result : run.results) {
    for (const size_t index : ClearedBy(result, baseline)) cleared.insert(index);
  }
  for (const size_t index : cleared) {
    const auto entry = baseline.findings.begin() + static_cast<ptrdiff_t>(index);
    const auto needs = std::ranges::find_if(
        run.results, [&](const Result& result) { return IsNeededBy(*entry, result, baseline); });
    if (needs == run.results.end()) {
      baseline.findings.erase(entry);
    } else {
      entry->seen = SeenIn(baseline.KeyFor(*needs));
    }
  }
}

}  // namespace kcheck
