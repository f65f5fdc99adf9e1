#include "reports/dump.h"

#include <fmt/core.h>

#include "core/kept_files.h"
#include "core/npy.h"
#include "core/text.h"
#include "reports/dump_parts.h"

namespace kcheck {
namespace {

// With other inputs or another driver it is another dump, and must not replace one that --resume still names.
std::string FolderName(const Dump& dump) {
  const Result& result = dump.result;
  const std::string identity = Join({result.case_file, result.test, result.device, ToString(result.knobs),
                                     dump.job.source, result.identity},
                                    "\n");
  return fmt::format("dumps/{}-{:.10}", SafeFileName(result.test), Hash(identity));
}

void AddData(const Dump& dump, FileSet& all) {
  const Round& round = dump.job.rounds[0];
  for (size_t i = 0; i < dump.job.buffers.size(); ++i) {
    const TensorType& type = dump.job.buffers[i].type;
    const DataFiles files = DataFilesOf(dump, i);
    if (!files.input.empty()) all[files.input] = FormatNpy(Materialize(type, round.fills[i]));
    if (files.low.empty()) continue;
    all[files.low] = FormatNpy({type, round.accepted[i].low});
    all[files.high] = FormatNpy({type, round.accepted[i].high});
    if (!files.actual.empty()) all[files.actual] = FormatNpy({type, dump.outcome.outputs[i]});
  }
}

}  // namespace

DataFiles DataFilesOf(const Dump& dump, size_t buffer) {
  const Round& round = dump.job.rounds[0];
  const std::string stem = fmt::format("data/{}-{}", buffer, SafeFileName(dump.job.buffers[buffer].name));
  DataFiles files;
  if (IsInput(dump.job.buffers[buffer].role) && round.fills[buffer].data) files.input = stem + ".npy";
  if (!round.accepted[buffer]) return files;
  files.low = stem + ".low.npy";
  files.high = stem + ".high.npy";
  const std::vector<Blob>& outputs = dump.outcome.outputs;
  if (dump.result.verdict.cause == Cause::kWrongResult && buffer < outputs.size() && outputs[buffer])
    files.actual = stem + ".actual.npy";
  return files;
}

std::string WriteDump(const Dump& given, const Path& out) {
  const Dump dump = WithoutPaths(given);
  FileSet files = {{"REPORT.md", DumpReport(dump)}};
  if (!dump.job.source.empty()) {
    files["kernel.cl"] = dump.job.source;
    files["case.yaml"] = DumpCase(dump);
    files["repro.c"] = DumpProgram(dump);
    files["device.yaml"] = dump.profile_yaml;
    files["build.log"] =
        Anonymous(dump.outcome.build_log.empty() ? dump.result.verdict.log : dump.outcome.build_log);
    AddData(dump, files);
  }
  Seal(files);
  return WriteFolder(files, out, FolderName(dump));
}

}  // namespace kcheck
