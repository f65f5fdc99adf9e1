#include "core/result.h"

#include <fmt/core.h>

#include <algorithm>
#include <tuple>

#include "core/text.h"

namespace kcheck {

Verdict ErrorVerdict(std::string_view why) {
  const std::vector<std::string_view> lines = SplitLines(why.empty() ? "no reason was given" : why);
  return {.status = Status::kError,
          .message = std::string(lines.at(0)),
          .details = {lines.begin() + 1, lines.end()}};
}

std::optional<OwnFailure> OwnFailureOf(const Verdict& verdict) {
  if (!verdict.failed() || std::ranges::any_of(verdict.findings, &Finding::fails)) return verdict.also;
  return OwnFailure{verdict.cause.value_or(Cause::kCrash), verdict.message};
}

const Finding& LeadOf(const std::vector<Finding>& findings) {
  return *std::ranges::max_element(findings, {}, [](const Finding& each) {
    return std::tuple(each.fails(), !each.known, FactsOf(each.cause).gravity);
  });
}

void LeadWith(const Finding& finding, Verdict& verdict) {
  verdict.cause = finding.cause;
  verdict.kernel = finding.kernel;
  verdict.message = MessageOf(finding);
  verdict.evidence = finding.evidence;
  verdict.signature = fmt::format("{}: {}{}{}", Name(finding.cause), FaultName(finding.summary),
                                  finding.kernel.empty() ? "" : " in ", finding.kernel);
}

std::vector<std::string*> DumpsOf(Result& result) {
  std::vector<std::string*> dumps = {&result.dump};
  for (Finding& finding : result.verdict.findings) dumps.push_back(&finding.dump);
  return dumps;
}

}  // namespace kcheck
