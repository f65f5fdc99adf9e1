// kcheck report
#include <fmt/core.h>

#include "core/process.h"
#include "harness/cli/baseline_options.h"
#include "harness/diagnosis/grouping.h"
#include "reports/closing.h"
#include "reports/journal.h"
#include "reports/merge.h"
#include "reports/old_dumps.h"
#include "reports/output_folder.h"

namespace kcheck {
namespace {

struct ReportArguments {
  std::vector<std::string> folders;
  std::string out;
  BaselineOptions baseline;
};

int ReportRuns(const ReportArguments& arguments) {
  const Clock::time_point start = Clock::now();
  const Baseline baseline = arguments.baseline.Read();
  const Journal lock(arguments.out);
  ClaimReports(arguments.out);
  Run run = MergeRuns({arguments.folders.begin(), arguments.folders.end()}, arguments.out);
  run.groups = GroupFailures(run.results);
  ThrowIfInterrupted();
  const auto report = [&] {
    SetOldDumpsAside(arguments.out, {}, arguments.folders, run);
    WriteRun(run, arguments.out);
  };
  // Without a baseline of its own, the report keeps what each run made of its results.
  arguments.baseline.path.empty() ? report() : arguments.baseline.Settle(baseline, run, report);
  fmt::print("{}", ClosingWords(run, arguments.out, SecondsSince(start)));
  return ExitCode(run);
}

}  // namespace

void AddReportCommand(CommandLine& line) {
  static ReportArguments arguments;
  arguments.baseline.AddTo(
      line.Add("report", "Merge runs and shards into one report",
               "kcheck report shards/* --out nightly --baseline kcheck-baseline.yaml\n"
               "kcheck report nightly --out nightly --baseline kcheck-baseline.yaml --update-baseline",
               [] { return ReportRuns(arguments); })
          .Option("runs", "DIR", arguments.folders, "Folders that 'kcheck run' or 'kcheck report' wrote")
          .Option("-o,--out", "DIR", arguments.out, "Where the merged results, reports and dumps go")
          .Require("--out"));
}

}  // namespace kcheck
