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
              "Known failures, findings and times: only new ones and slowdowns give exit 1")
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

Baseline BaselineOptions::Update(const Run& run) const {
  // A person, or another run, may have changed the file since this run read it.
  const Descriptor lock = LockFile(std::filesystem::weakly_canonical(path));
  const Baseline before = Read();
  Baseline baseline = before;
  UpdateBaseline(run, baseline);
  WriteBaseline(path, baseline);
  const auto only_in = [](const Baseline& some, const Baseline& others) {
    const auto lacks_failure = [&](const auto& entry) { return !others.failures.contains(entry.first); };
    const auto lacks_finding = [&](const Baseline::KnownFinding& entry) {
      return std::ranges::count(others.findings, entry.Identity(), &Baseline::KnownFinding::Identity) == 0;
    };
    return std::ranges::count_if(some.failures, lacks_failure) +
           std::ranges::count_if(some.findings, lacks_finding);
  };
  const auto also = [](const auto& entries, std::string_view noun) {
    return entries.empty() ? "" : "; " + Counted(std::ssize(entries), noun);
  };
  fmt::print(words, "Updated {}: {} added, {} removed, {} in all{}{}\n", Printable(path),
             Counted(only_in(baseline, before), "failure"), WithCommas(only_in(before, baseline)),
             WithCommas(std::ssize(baseline.failures) + std::ssize(baseline.findings)),
             also(baseline.gaps, "accepted gap"), also(baseline.times, "time"));
  return baseline;
}

void BaselineOptions::Settle(const Baseline& baseline, Run& run, const std::function<void()>& report) const {
  try {
    ApplyBaseline(update ? Update(run) : baseline, run);
  } catch (const std::runtime_error&) {
    ApplyBaseline(baseline, run);
    report();
    throw;
  }
  report();
}

}  // namespace kcheck
