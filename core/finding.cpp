#include "core/finding.h"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>

#include "core/text.h"

namespace kcheck {
namespace {

constexpr size_t kMostShownSites = 8;
constexpr size_t kMostShownCallers = 3;
constexpr size_t kMostShownHostFrames = 4;

bool HaveSameCallers(const FindingSite& a, const FindingSite& b) {
  return std::ranges::equal(a.callers, b.callers, IsSamePlace);
}

bool HasSite(const Finding& finding, const FindingSite& site) {
  return std::ranges::any_of(finding.sites, [&](const FindingSite& own) {
    return IsSamePlace(own, site) && HaveSameCallers(own, site);
  });
}

bool AreAlike(const Finding& a, const Finding& b) {
  return a.cause == b.cause && a.status == b.status && a.kernel == b.kernel &&
         (a.summary == b.summary || FaultName(a.summary) == FaultName(b.summary));
}

bool IsSameFault(const Finding& known, const Finding& other) {
  if (!AreAlike(known, other)) return false;
  if (!known.calls.empty() && !other.calls.empty()) {
    // Two commands that race in a loop take turns to come second.
    return IsSameCall(known.calls[0].stack, other.calls[0].stack) ||
           (known.cause == Cause::kCommandRace && known.calls.size() > 1 &&
            IsSameCall(known.calls[1].stack, other.calls[0].stack));
  }
  if (known.sites.empty() || other.sites.empty()) return known.sites.empty() && other.sites.empty();
  if (known.cause == Cause::kDataRace || known.cause == Cause::kBarrierDivergence)
    return std::ranges::any_of(other.sites, [&](const FindingSite& site) { return HasSite(known, site); });
  const FindingSite &a = known.sites[0], &b = other.sites[0];
  return (a.source == b.source && a.function == b.function && HaveSameCallers(a, b)) || HasSite(known, b);
}

bool IsOwnCode(const StackFrame& frame) {
  const std::string& file = frame.file;
  return frame.line > 0 && !file.starts_with("/usr/") && !file.starts_with('<') &&
         !Contains(file, "-packages/") && !Contains(file, "/lib/python3") &&
         !frame.module.starts_with("libc.so") && !Contains(file, "/CL/");
}

// The call itself, and then the program's own code, which may lie far above it.
void AddHostLines(const std::vector<StackFrame>& stack, std::string_view first, size_t most,
                  std::vector<std::string>& lines) {
  std::span<const StackFrame> own = OwnFrames(stack);
  if (own.empty()) return;
  const bool is_innermost = own.size() == stack.size();
  lines.push_back(fmt::format("  {} {}", first, NameHostFrame(stack[0])));
  own = own.subspan(is_innermost ? 1 : 0);
  for (const StackFrame& frame : own.first(std::min(own.size(), most - 1)))
    lines.push_back("  called from " + NameHostFrame(frame));
}

void AddSiteLines(const std::vector<const Finding*>& fault, std::vector<std::string>& lines) {
  std::vector<std::vector<const FindingSite*>> places;
  for (const Finding* finding : fault) {
    for (const FindingSite& site : finding->sites) {
      const auto same =
          std::ranges::find_if(places, [&](const auto& place) { return IsSamePlace(*place[0], site); });
      (same == places.end() ? places.emplace_back() : *same).push_back(&site);
    }
  }
  std::vector<std::string> chains_shown;
  for (size_t i = 0; i < std::min(places.size(), kMostShownSites); ++i) {
    const FindingSite& first = *places[i][0];
    if (first.line > 0) lines.push_back(PlaceOf(first) + ": " + QuotedLine(first));
    std::vector<std::string> chains;
    for (const FindingSite* site : places[i]) {
      // Both sides of a race may be on one line.
      if (!site->what.empty() && HaveSameCallers(*site, first)) lines.push_back("  " + site->what);
      std::vector<std::string> callers;
      callers.reserve(site->callers.size());
      for (const StackFrame& caller : site->callers) callers.push_back(PlaceOf(caller));
      const std::string chain = Join(callers, " < ");
      if (!chain.empty() && std::ranges::count(chains, chain) == 0) chains.push_back(chain);
    }
    if (chains.empty() || chains == chains_shown) continue;
    chains_shown = chains;
    const size_t more = chains.size() - std::min(chains.size(), kMostShownCallers);
    chains.resize(chains.size() - more);
    lines.push_back(fmt::format("  in {}, called from {}{}", first.function, Join(chains, ", "),
                                more > 0 ? fmt::format(" and {} more", more) : ""));
  }
  if (places.size() > kMostShownSites)
    lines.push_back("and " + Counted(std::ssize(places) - kMostShownSites, "more line"));
}

}  // namespace

std::string FaultName(std::string_view summary) {
  std::string name;
  bool in_name = false;
  for (const char c : ReplaceAll(summary, kBetweenGroups, "")) {
    const bool is_digit = std::isdigit(static_cast<unsigned char>(c)) != 0;
    // src0 and src1 are two buffers.
    if (!is_digit) in_name = std::isalpha(static_cast<unsigned char>(c)) != 0 || c == '_';
    if (c != ',' && (!is_digit || in_name)) name += c;
  }
  return name;
}

std::string PlaceOf(const StackFrame& frame) {
  return frame.file.empty() ? fmt::format("line {}", frame.line)
                            : fmt::format("{}:{}", frame.file, frame.line);
}

std::string QuotedLine(const StackFrame& frame) { return Printable(Trim(frame.text).substr(0, 200)); }

std::string BareFunction(const StackFrame& frame) {
  std::string name;
  int depth = 0;
  for (const char c : ReplaceAll(frame.function, "(anonymous namespace)::", "")) {
    if (c == '(' && depth == 0 && !name.empty()) break;
    // Python's <module> is no template.
    const bool opens = c == '<' && !name.empty();
    if (depth == 0 && !opens) name += c;
    depth += opens ? 1 : c == '>' && depth > 0 ? -1 : 0;
  }
  return name;
}

std::string NameHostFrame(const StackFrame& frame) {
  const std::string where = frame.file.empty() ? frame.module + frame.text : PlaceOf(frame);
  const std::string function = BareFunction(frame);
  return function.empty() ? where : fmt::format("{} ({})", function, where);
}

std::span<const StackFrame> OwnFrames(const std::vector<StackFrame>& stack) {
  // Below Python lie only its packages' libraries.
  auto first = std::ranges::find(stack, kPythonModule, &StackFrame::module);
  if (first == stack.end()) first = stack.begin();
  const auto own = std::find_if(first, stack.end(), IsOwnCode);
  return {own != stack.end() ? own : first, stack.end()};
}

bool IsSameCall(const std::vector<StackFrame>& a, const std::vector<StackFrame>& b) {
  // Runtimes call OpenCL through a wrapper, so one frame would join all their calls.
  constexpr size_t kFrames = 2;
  const auto innermost = [&](const std::vector<StackFrame>& stack) {
    const std::span<const StackFrame> own = OwnFrames(stack);
    return own.first(std::min(own.size(), kFrames));
  };
  return std::ranges::equal(innermost(a), innermost(b), [](const StackFrame& x, const StackFrame& y) {
    return x.module == y.module && IsSamePlace(x, y);
  });
}

void ForEachHostFrame(Finding& finding, const std::function<void(StackFrame&)>& visit) {
  std::ranges::for_each(finding.host.stack, visit);
  for (HostCall& call : finding.calls) std::ranges::for_each(call.stack, visit);
}

const StackFrame* FirstPlaceOf(const Finding& finding) {
  const StackFrame* first = !finding.sites.empty() ? finding.sites.data()
                            : !finding.calls.empty() && !finding.calls[0].stack.empty()
                                ? OwnFrames(finding.calls[0].stack).data()
                                : nullptr;
  return first != nullptr && first->line > 0 ? first : nullptr;
}

std::string MessageOf(const Finding& finding) {
  const StackFrame* place = FirstPlaceOf(finding);
  return place != nullptr ? finding.summary + ", " + PlaceOf(*place) : finding.summary;
}

bool IsSamePlace(const StackFrame& a, const StackFrame& b) {
  // A runtime puts different macros before one kernel, which moves its lines.
  return (a.line == b.line || (a.file.empty() && a.source != b.source)) && a.file == b.file &&
         a.text == b.text;
}

void ForEachFrame(Finding& finding, const std::function<void(StackFrame&)>& visit) {
  for (FindingSite& site : finding.sites) {
    visit(site);
    for (StackFrame& caller : site.callers) visit(caller);
  }
}

Addition AddFinding(const Finding& finding, std::vector<Finding>& findings) {
  const auto known =
      std::ranges::find_if(findings, [&](const Finding& each) { return IsSameFault(each, finding); });
  Addition addition{.index = static_cast<size_t>(known - findings.begin())};
  if (known == findings.end()) {
    findings.push_back(finding);
    addition.is_new = addition.has_new_sites = true;
    return addition;
  }
  for (const FindingSite& site : finding.sites) {
    if (HasSite(*known, site)) continue;
    known->sites.push_back(site);
    addition.has_new_sites = true;
  }
  return addition;
}

std::vector<std::vector<const Finding*>> GroupByFault(const std::vector<Finding>& findings) {
  std::vector<std::vector<const Finding*>> faults;
  for (const Finding& finding : findings) {
    const auto shares_a_line = [&](const std::vector<const Finding*>& fault) {
      const Finding& first = *fault[0];
      return first.known == finding.known && AreAlike(first, finding) &&
             std::ranges::find_first_of(first.sites, finding.sites, IsSamePlace) != first.sites.end();
    };
    const auto same = std::ranges::find_if(faults, shares_a_line);
    (same == faults.end() ? faults.emplace_back() : *same).push_back(&finding);
  }
  return faults;
}

std::string HeadingOf(const Finding& finding) {
  return fmt::format("{}{}{}{}{}: {}{}", finding.known ? "known " : "", finding.fails() ? "" : "risk of ",
                     Name(finding.cause), finding.kernel.empty() ? "" : " in kernel ", finding.kernel,
                     finding.summary, finding.evidence == Evidence::kPredicted ? " (predicted)" : "");
}

std::vector<std::string> LinesOf(const std::vector<const Finding*>& fault) {
  std::vector<std::string> lines;
  AddSiteLines(fault, lines);
  const Finding& first = *fault[0];
  for (const HostCall& call : first.calls) {
    lines.push_back(call.what);
    AddHostLines(call.stack, "in", kMostShownHostFrames - 1, lines);
  }
  lines.insert(lines.end(), first.details.begin(), first.details.end());
  const Enqueuer& host = first.host;
  if (!host.process.empty()) {
    lines.push_back((first.launch > 0 ? fmt::format("launch {} of ", WithCommas(first.launch)) : "in ") +
                    (host.pytest.empty() ? Excerpt(host.process, 200) : host.pytest));
  }
  if (first.calls.empty()) AddHostLines(host.stack, "enqueued in", kMostShownHostFrames, lines);
  return lines;
}

std::vector<std::string> DescribeFindings(const std::vector<Finding>& findings) {
  std::vector<std::string> lines;
  for (const std::vector<const Finding*>& fault : GroupByFault(findings)) {
    lines.push_back(HeadingOf(*fault[0]));
    for (const std::string& line : LinesOf(fault)) lines.push_back("  " + line);
  }
  return lines;
}

}  // namespace kcheck
