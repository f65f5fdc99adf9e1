#include "harness/capture/finding_dumps.h"

#include <algorithm>

#include "harness/capture/launch_variants.h"
#include "harness/oracles/rounds.h"
#include "harness/running/failure_dump.h"

namespace kcheck::capture {
namespace {

// Of the findings that one launch was the first to have.
Verdict VerdictOfLaunch(const std::vector<Finding*>& findings, const FaultyLaunch& faulty) {
  if (faulty.predicted) return *faulty.predicted;
  Verdict verdict;
  for (const Finding* finding : findings) verdict.findings.push_back(*finding);
  const Finding& lead = LeadOf(verdict.findings);
  verdict.status = lead.status;
  LeadWith(lead, verdict);
  const RecordedLaunch& launch = *faulty.launch;
  if (!launch.regions.empty() && !launch.before->blobs)
    verdict.details.emplace_back("its buffers were too large to keep, so zeros stand for them");
  if (verdict.cause == Cause::kUninitializedRead)
    verdict.details.emplace_back(
        "this dump fills every buffer, so it passes if the uninitialized value came from one");
  return verdict;
}

}  // namespace

void DumpFindings(const Recording& recording, const std::map<size_t, FaultyLaunch>& launches,
                  const std::map<size_t, Dump>& ready, const Target& target, const Path& out,
                  Result& result) {
  for (auto [index, dump] : ready) {
    Finding& finding = result.verdict.findings.at(index);
    dump.result.case_file = result.case_file;
    if (!finding.known) finding.dump = WriteDump(dump, out);
  }

  std::vector<const RecordedLaunch*> distinct;
  std::vector<const FaultyLaunch*> faulty;
  std::vector<std::vector<Finding*>> findings;
  for (const auto& [index, each] : launches) {
    Finding& finding = result.verdict.findings.at(index);
    if (finding.known) continue;
    const auto shares = [&each = each](const FaultyLaunch* other) {
      return other->launch == each.launch && !other->predicted && !each.predicted;
    };
    const size_t place = std::ranges::find_if(faulty, shares) - faulty.begin();
    if (place == faulty.size()) {
      distinct.push_back(each.launch);
      faulty.push_back(&each);
      findings.emplace_back();
    }
    findings[place].push_back(&finding);
  }

  const LaunchVariants variants(recording, distinct, Likeness::kArguments);
  for (size_t i = 0; i < distinct.size(); ++i) {
    const LaunchVariants::Entry& entry = variants.entries()[i];
    std::string dump;
    if (entry.variant) {
      const Result own{.case_file = result.case_file,
                       .test = entry.launch->kernel,
                       .device = result.device,
                       .verdict = VerdictOfLaunch(findings[i], *faulty[i]),
                       .identity = HeadingOf(*findings[i][0]) + std::to_string(entry.launch->number)};
      Attempt attempt{.job = entry.variant->job, .outcome = {.findings = own.verdict.findings}};
      attempt.job.rounds = {PlainRound(*entry.variant, Poison::kNan)};
      dump = WriteDump(DumpOf(own, attempt, *entry.variant, target), out);
    }
    for (Finding* finding : findings[i]) {
      finding->dump = dump;
      if (dump.empty()) finding->details.push_back("no dump: " + entry.obstacle);
    }
  }
  if (const Finding& lead = LeadOf(result.verdict.findings); lead.cause == result.verdict.cause)
    result.dump = lead.dump;
}

}  // namespace kcheck::capture
