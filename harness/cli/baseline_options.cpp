// Reads, applies and updates the baseline that the command line names.
#include "harness/cli/baseline_options.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/text.h"
#include "harness/loading/baseline_file.h"

namespace kcheck {

void BaselineOptions::AddTo(Subcommand command) {
  command
      .Option("--baseline", "FILE", path,
              "Known failures and times: only new failures and slowdowns give exit 1")
      .Flag("--update-baseline", update, "Write these results into the baseline, which need not exist yet");
}

Baseline BaselineOptions::Read() const {
  if (update && path.empty()) throw InputError("--update-baseline needs --baseline FILE");
  if (path.empty()) return {};
  std::error_code error;
  if (std::filesystem::exists(path, error) || error) {
    Baseline baseline = ReadBaseline(path);
    if (update && ReadTextFile(path).find('\0') != std::string::npos)
      throw InputError({path}, "an update keeps the comments of UTF-8 text only; save the file as UTF-8");
    return baseline;
  }
  if (!update) throw InputError({path}, "there is no such baseline; --update-baseline makes one");
  return {};
}

void BaselineOptions::Settle(Baseline baseline, Run& run) const {
  if (update) {
    const auto before = baseline.failures;
    UpdateBaseline(run, baseline);
    WriteBaseline(path, baseline);
    const auto only_in = [](const auto& some, const auto& others) {
      return std::count_if(some.begin(), some.end(),
                           [&](const auto& entry) { return !others.contains(entry.first); });
    };
    const auto also = [](const auto& entries, std::string_view noun) {
      return entries.empty() ? "" : "; " + Counted(std::ssize(entries), noun);
    };
    fmt::print("Updated {}: {} added, {} removed, {} in all{}{}\n", Printable(path),
               Counted(only_in(baseline.failures, before), "failure"),
               WithCommas(only_in(before, baseline.failures)), WithCommas(std::ssize(baseline.failures)),
               also(baseline.gaps, "accepted gap"), also(baseline.times, "time"));
  }
  ApplyBaseline(baseline, run);
}

}  // namespace kcheck
