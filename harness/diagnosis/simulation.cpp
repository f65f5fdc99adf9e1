#include "harness/diagnosis/simulation.h"

#include <fmt/format.h>
#include <re2/re2.h>

#include <algorithm>

#include "core/text.h"
#include "harness/diagnosis/limits.h"
#include "harness/diagnosis/messages.h"

namespace kcheck {
namespace {

// The text that #line directives make line `wanted` of `file`.
std::string_view PresumedLine(std::string_view source, std::string_view file, int wanted) {
  static const RE2 kDirective(R"re(\s*#\s*line (\d+) "([^"]*)"\s*)re");
  std::string current(file);
  std::string_view found;
  int number = 1;
  for (const std::string_view line : SplitLines(source)) {
    if (RE2::FullMatch(re2::StringPiece(line.data(), line.size()), kDirective, &number, &current)) continue;
    if (number++ == wanted && current.ends_with(file)) found = Trim(line);
  }
  return found;
}

// A report is a headline and the indented lines below it. Oclgrind ignores #line when it quotes the source,
// so its quotations are replaced.
Verdict ReadReport(const Job& job, std::string_view log, const Complaint& finding) {
  static const RE2 kAddress(R"( address 0x[0-9a-f]+)");
  static const RE2 kPlace(R"(\tAt line (\d+)(?: \(column \d+\))? of (?:.*/)?(.*):)");
  static const RE2 kKernel(R"(\tKernel: +(\w+))");
  std::string headline = finding.line;
  RE2::Replace(&headline, kAddress, "");
  Verdict verdict = Failure(finding.cause, headline, Gist(headline));
  const size_t start = log.find(finding.line);
  bool quotation = false;
  for (const std::string_view text : SplitLines(log.substr(start == std::string_view::npos ? 0 : start))) {
    if (!verdict.log.empty() && !text.starts_with('\t')) break;
    if (std::exchange(quotation, false)) continue;
    const std::string line(text);
    verdict.log += line + "\n";
    RE2::FullMatch(line, kKernel, &verdict.kernel);
    int number = 0;
    std::string file;
    if (!RE2::FullMatch(line, kPlace, &number, &file)) continue;
    quotation = true;
    const std::string place = file == "kernel.cl" || file == "input.cl"
                                  ? fmt::format("line {}", number)
                                  : fmt::format("{}, line {}", file, number);
    if (verdict.details.empty()) verdict.message += ", " + place;
    std::string quoted = place + ": " + Printable(PresumedLine(job.source, file, number).substr(0, 200));
    if (verdict.details.empty() || verdict.details.back() != quoted)
      verdict.details.push_back(std::move(quoted));
  }
  verdict.signature += " in " + verdict.kernel;
  return verdict;
}

Verdict GaveUp(const Outcome& outcome, const std::string& why) {
  return {.status = Status::kError, .message = "Oclgrind did not check this: " + why, .log = outcome.log};
}

}  // namespace

std::optional<Verdict> JudgeSimulation(const Job& job, const Outcome& outcome, const Profile& device) {
  if (!IsOclgrind(device) || outcome.end == Outcome::End::kLost) return std::nullopt;
  const std::vector<Complaint> findings = FindComplaints(outcome.log);
  if (!findings.empty() && findings[0].cause >= Cause::kOutOfBounds)
    return ReadReport(job, outcome.log, findings[0]);

  static const RE2 kFatal(R"(OCLGRIND FATAL ERROR[^\n]*\n\s*([^\n]*))");
  static const RE2 kOtherReport(R"(([^\n]*)\n\tKernel: )");
  std::string why;
  if (RE2::PartialMatch(outcome.log, kFatal, &why) || RE2::PartialMatch(outcome.log, kOtherReport, &why)) {
    return GaveUp(outcome, Printable(why));
  }
  if (outcome.phase == Phase::kLaunch && outcome.end == Outcome::End::kTimedOut) {
    return GaveUp(outcome,
                  fmt::format("it did not finish in {} s. It is thousands of times slower than a driver: "
                              "shrink the problem with --set, or raise `timeout`",
                              job.timeout));
  }
  if (outcome.phase != Phase::kBuild && outcome.end == Outcome::End::kDied)
    return GaveUp(outcome, "it crashed");
  if (outcome.clean() && Contains(outcome.log, "\n[...]\n")) {
    return GaveUp(outcome, "the kernel prints so much that a report may have been lost");
  }
  const auto is_image = [](const Buffer& buffer) { return buffer.image.has_value(); };
  if (outcome.clean() && !job.build_only() && std::any_of(job.buffers.begin(), job.buffers.end(), is_image)) {
    return Verdict{
        .details = {"uninitialised reads were not looked for: Oclgrind cannot do that with images"}};
  }
  return std::nullopt;
}

}  // namespace kcheck
