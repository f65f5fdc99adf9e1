#include "devices/compilers/quirks.h"

#include <fmt/core.h>
#include <re2/re2.h>

#include <nlohmann/json.hpp>

#include "core/embedded.h"
#include "core/features.h"
#include "core/text.h"
#include "devices/compilers/clang.h"

namespace kcheck {

EmbeddedFiles QuirkFiles();

namespace {

std::string WordsOfClang(Job job, const Profile& board, const std::string& chosen) {
  job.source = std::string(EmbeddedText(QuirkFiles(), "quirks.cl")) + job.source;
  return RunClang(job, board, Features::kKnown,
                  {"-target", "spir64", "-fsyntax-only", "-ferror-limit=0", "-Wno-everything",
                   "-DKCHECK_" + chosen})
      .errors;
}

// Of the diagnostic in which `at` lies. One that quotes an expression may run over several lines.
std::string PlaceAt(std::string_view text, size_t at) {
  static const RE2 kPlace(R"(^(?:[^ ]*/)?([^/:]+):(\d+):(?:\d+:)? (?:error|warning|remark))");
  const std::vector<std::string_view> lines = SplitLines(text.substr(0, text.find('\n', at)));
  for (auto line = lines.rbegin(); line != lines.rend() && !line->starts_with("options: "); ++line) {
    std::string file;
    if (int number = 0; RE2::PartialMatch(std::string(*line), kPlace, &file, &number))
      return fmt::format("{}line {}", file == "kernel.cl" ? "" : file + ", ", number);
  }
  return {};
}

std::optional<Quirk> FindIn(const std::string& text, const nlohmann::json& entry, const Profile& board) {
  const RE2 pattern(entry.at("pattern").get<std::string>());
  const int groups = 1 + pattern.NumberOfCapturingGroups();
  std::vector<re2::StringPiece> found(groups);
  for (size_t from = 0; pattern.Match(text, from, text.size(), RE2::UNANCHORED, found.data(), groups);) {
    const size_t at = found[0].data() - text.data();
    from = at + found[0].size();
    const std::string absent = groups > 1 ? std::string(found[1]) : "";
    if (groups > 1 && HasExtension(board, absent) != false) continue;
    return Quirk{FromName<Cause>(entry.at("cause").get<std::string>()).value(),
                 ReplaceAll(entry.at("message").get<std::string>(), "{}", absent), PlaceAt(text, at),
                 entry.at("report")};
  }
  return std::nullopt;
}

}  // namespace

std::optional<Quirk> FindQuirk(const Job& job, const Profile& board, const std::string& options,
                               const std::string& remarks) {
  static const nlohmann::json kEntries = nlohmann::json::parse(EmbeddedText(QuirkFiles(), "quirks.json"));
  const std::string driver = Join(
      {board.device_name.empty() ? board.name : board.device_name, board.version, board.driver_version}, " ");
  for (const nlohmann::json& entry : kEntries) {
    // Mesa's drivers bear the GPUs' names too, and have other compilers.
    if (entry.contains("driver") && board.platform == "rusticl") continue;
    if (!RE2::PartialMatch(driver, entry.value("driver", "")) ||
        !RE2::PartialMatch(job.source, entry.value("mentions", "")))
      continue;
    const std::string text = entry.contains("switch") ? WordsOfClang(job, board, entry.at("switch"))
                                                      : fmt::format("{}options: {}\n", remarks, options);
    if (std::optional<Quirk> quirk = FindIn(text, entry, board)) return quirk;
  }
  return std::nullopt;
}

}  // namespace kcheck
