#include "harness/diagnosis/messages.h"

#include <re2/re2.h>

#include <algorithm>
#include <deque>
#include <map>

#include "core/embedded.h"
#include "core/text.h"

namespace kcheck {

EmbeddedFiles VendorMessageFiles();

namespace {

struct MessageRule {
  MessageRule(std::string_view meaning, std::string_view text)
      : cause(FromName<Cause>(meaning)), pattern(std::string(text)) {
    if (!pattern.ok() || (!cause && meaning != "figures")) {
      throw std::logic_error("vendor_messages.txt has a bad line: " + std::string(text));
    }
  }

  std::optional<Cause> cause;  // None for figures.
  RE2 pattern;
};

const std::deque<MessageRule>& MessageRules() {
  static const std::deque<MessageRule> kRules = [] {
    std::deque<MessageRule> rules;
    for (const std::string_view line :
         SplitLines(EmbeddedText(VendorMessageFiles(), "vendor_messages.txt"))) {
      if (line.empty() || line[0] == '#') continue;
      const size_t space = line.find(' ');
      rules.emplace_back(line.substr(0, space), Trim(line.substr(space)));
    }
    return rules;
  }();
  return kRules;
}

using NamedGroups = std::map<std::string, std::string>;

std::optional<NamedGroups> MatchLine(const RE2& pattern, std::string_view line) {
  std::vector<re2::StringPiece> pieces(pattern.NumberOfCapturingGroups() + 1);
  if (!pattern.Match({line.data(), line.size()}, 0, line.size(), RE2::UNANCHORED, pieces.data(),
                     static_cast<int>(pieces.size()))) {
    return std::nullopt;
  }
  NamedGroups groups;
  for (const auto& [name, index] : pattern.NamedCapturingGroups()) groups[name] = std::string(pieces[index]);
  return groups;
}

std::optional<int64_t> GroupNumber(NamedGroups& groups, const std::string& name) {
  int64_t number = 0;
  if (!RE2::FullMatch(groups[name], "(.+)", RE2::CRadix(&number))) return std::nullopt;
  return number;
}

std::string WithoutFolders(std::string_view line) {
  static const RE2 kFolders(R"((^|[\s'"(=])(?:/[^\s/:'"]+)+/)");
  std::string text(Trim(line).substr(0, 300));
  RE2::GlobalReplace(&text, kFolders, R"(\1)");
  return Printable(text);
}

}  // namespace

std::vector<Complaint> FindComplaints(std::string_view log) {
  std::vector<Complaint> complaints;
  if (log.empty()) return complaints;
  const std::vector<std::string_view> lines = SplitLines(log);
  for (const MessageRule& rule : MessageRules()) {
    if (!rule.cause) continue;
    for (const std::string_view line : lines) {
      std::optional<NamedGroups> groups = MatchLine(rule.pattern, line);
      if (!groups) continue;
      std::optional<int64_t> needed = GroupNumber(*groups, "needed");
      if (needed) *needed += GroupNumber(*groups, "extra").value_or(0);
      complaints.push_back(
          {*rule.cause, WithoutFolders(line), (*groups)["kernel"], needed, GroupNumber(*groups, "limit")});
    }
    if (!complaints.empty()) break;
  }
  return complaints;
}

std::vector<KernelFigures> FiguresInLog(std::string_view log) {
  std::vector<KernelFigures> kernels;
  size_t current = 0;
  for (const std::string_view line : SplitLines(log)) {
    for (const MessageRule& rule : MessageRules()) {
      std::optional<NamedGroups> groups = rule.cause ? std::nullopt : MatchLine(rule.pattern, line);
      if (!groups) continue;
      if (const std::string& name = (*groups)["kernel"]; !name.empty() || kernels.empty()) {
        const auto named = [&](const KernelFigures& known) { return known.kernel == name; };
        current = std::find_if(kernels.begin(), kernels.end(), named) - kernels.begin();
        if (current == kernels.size()) kernels.push_back({.kernel = name});
      }
      for (const auto& [group, field] : {std::pair{"registers", &KernelFigures::registers},
                                         {"spills", &KernelFigures::spill_bytes},
                                         {"local", &KernelFigures::local_bytes},
                                         {"private", &KernelFigures::private_bytes}}) {
        if (const auto number = GroupNumber(*groups, group)) kernels[current].*field = number;
      }
      if (const auto words = GroupNumber(*groups, "spilled_words")) kernels[current].spill_bytes = *words * 4;
    }
  }
  return kernels;
}

std::string Gist(std::string_view line) {
  static const RE2 kPlace(R"((?:[^\s:]+:\d+(?::\d+)?:|<Spelling=[^>]*>:?|"[^"]+", line \d+:) ?)");
  static const RE2 kFigure(R"(\b(?:0x[0-9a-fA-F]+|\d+)\b)");
  std::string text = WithoutFolders(line);
  RE2::GlobalReplace(&text, kPlace, "");
  RE2::GlobalReplace(&text, kFigure, "N");
  return Join(SplitWords(text), " ");
}

}  // namespace kcheck
