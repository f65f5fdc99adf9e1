// A dump's REPORT.md, to be pasted into a tracker.
#include <fmt/core.h>

#include "core/text.h"
#include "core/version.h"
#include "reports/dump_parts.h"
#include "reports/summary.h"

namespace kcheck {
namespace {

constexpr size_t kLongestPastedLog = 20000;

// Nothing inside is taken for Markdown: the fence is longer than any run of backticks in the text.
std::string Fenced(std::string_view text) {
  std::string fence = "```";
  while (Contains(text, fence)) fence += fence;
  return fmt::format("{0}text\n{1}\n{0}\n\n", fence, Trim(text));
}

std::string DumpFacts(const Dump& dump) {
  const Result& result = dump.result;
  const Outcome& outcome = dump.outcome;
  std::string facts;
  const auto add = [&](std::string_view label, const std::string& value) {
    if (!value.empty()) facts += fmt::format("{:<13}{}\n", label, Printable(value));
  };
  add("test", result.test);
  add("knobs", Anonymous(ToString(result.knobs)));
  add("device", dump.profile.name + (dump.on_profile ? " (a profile: no such device was run)"
                                     : dump.emulated ? " (kcheck's emulator: no such device was run)"
                                                     : ""));
  add("platform", dump.profile.platform);
  add("version", dump.profile.version);
  add("driver", dump.profile.driver_version);
  add("kernel", result.verdict.kernel);
  add("options", dump.job.options);
  for (const Launch& launch : dump.job.launches) {
    if (launch.global.empty()) continue;
    add("launch", fmt::format("{}{}global {}, local {}", launch.kernel, launch.kernel.empty() ? "" : ": ",
                              ToString(launch.global),
                              launch.local.empty() ? "left to the driver" : ToString(launch.local)));
  }
  if (outcome.end != Outcome::End::kCompleted && !outcome.call.empty()) {
    add("failing call", fmt::format("{} in {}{}", outcome.call, Name(outcome.phase),
                                    outcome.code != 0 ? ": " + ErrorName(outcome.code) : ""));
  }
  add("tolerance", result.tolerance);
  add("found by", fmt::format("kcheck {}", Version()));
  return facts;
}

std::string DumpData(const Dump& dump) {
  std::string lines;
  for (size_t i = 0; i < dump.job.buffers.size(); ++i) {
    const Buffer& buffer = dump.job.buffers[i];
    const Fill& fill = dump.job.rounds[0].fills[i];
    const DataFiles files = DataFilesOf(dump, i);
    lines += fmt::format("{} {} {}{}", Name(buffer.role), buffer.name, Name(buffer.type.element),
                         ToString(buffer.type.shape));
    if (IsInput(buffer.role)) {
      lines += fill.data ? ", its values in " + files.input
                         : fmt::format(", seeded in [{}, {}]", fill.low, fill.high);
    }
    if (!files.low.empty()) lines += fmt::format(", its accepted range in {} and {}", files.low, files.high);
    lines += files.actual.empty() ? "\n" : fmt::format(", what the device wrote in {}\n", files.actual);
  }
  const char* withheld =
      "The failure does not depend on the test's own data, so none is included and no numbers are "
      "compared.\n\n";
  return (lines.empty() ? "None: the source is only built.\n\n" : Fenced(Printable(lines))) +
         (dump.withholds_data ? withheld : "");
}

}  // namespace

std::string DumpReport(const Dump& dump) {
  const Verdict& verdict = dump.result.verdict;
  const bool is_program = dump.job.source.empty();
  std::string text =
      fmt::format("# {} {}: {} ({})\n\n", is_program ? "Program" : "OpenCL",
                  verdict.failed() ? "failure" : "risk", Name(*verdict.cause), Name(verdict.evidence));
  text += Fenced(DumpFacts(dump));
  text += fmt::format("## Expected\n\n{}\n\n## Actual\n\n",
                      is_program              ? "The program exits with status 0."
                      : dump.job.build_only() ? "The source builds within the device's limits."
                                              : "The kernel builds and runs, stays inside its buffers, and "
                                                "writes every output within its accepted range.");
  text += Fenced(Anonymous(verdict.message + "\n" + Join(verdict.details, "\n")));
  if (!verdict.findings.empty())
    text += "## Findings\n\n" + Fenced(Anonymous(Join(DescribeFindings(verdict.findings), "\n")));
  if (dump.result.diagnosis)
    text += "## Diagnosis\n\n" + Fenced(Anonymous(Join(DiagnosisLines(dump.result), "\n")));
  if (!Trim(verdict.log).empty()) {
    text += "## Log\n\n" + Fenced(Excerpt(Anonymous(verdict.log), kLongestPastedLog));
  }
  if (is_program) return text;
  return text + "## To reproduce\n\n" +
         Fenced(
             "cc repro.c -o repro -lOpenCL -lm && ./repro    # 1: still there, 0: gone, 125: cannot "
             "tell\nkcheck run case.yaml") +
         "Both read `kernel.cl`, so editing it tries a fix.\n\n## Data included\n\n" + DumpData(dump);
}

}  // namespace kcheck
