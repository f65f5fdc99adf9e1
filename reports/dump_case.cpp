// A dump's case.yaml: the one failing variant, with every size worked out.
#include "reports/case_writer.h"
#include "reports/dump_parts.h"

namespace kcheck {

std::string DumpCase(const Dump& dump) {
  const Job& job = dump.job;
  Test test{.name = dump.result.test,
            .subject = SourceText{.file = "kernel.cl"},
            .options = job.options,
            .timeout = job.timeout};
  RangeReference ranges;
  for (size_t i = 0; i < job.buffers.size(); ++i) {
    const Buffer& buffer = job.buffers[i];
    const DataFiles files = DataFilesOf(dump, i);
    test.buffers.push_back(
        {.name = buffer.name,
         .role = buffer.role,
         .element = buffer.type.element,
         .shape = Constants(buffer.type.shape.empty() ? Shape{1} : buffer.type.shape),
         .fill = IsInput(buffer.role) ? std::optional(job.rounds[0].fills[i]) : std::nullopt,
         .file = files.input,
         .image = buffer.image});
    if (!files.low.empty()) ranges.files[buffer.name] = {files.low, files.high};
  }
  if (dump.compared && !job.build_only() && !ranges.files.empty()) test.reference = std::move(ranges);
  for (const Launch& launch : job.launches) test.launches.push_back(SpecOf(launch));
  return FormatCase(
      {{std::move(test)}},
      {"The failing variant, for `kcheck run case.yaml`. Its params and knobs are at the top of kernel.cl."},
      dump.device.empty() ? std::vector<std::string>() : std::vector{dump.device});
}

}  // namespace kcheck
