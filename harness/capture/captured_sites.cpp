#include "harness/capture/captured_sites.h"

#include <algorithm>

#include "core/presumed_line.h"
#include "core/source_tokens.h"
#include "core/test.h"
#include "core/text.h"

namespace kcheck::capture {
namespace {

constexpr std::string_view kCapturedName = "kernel.cl";

}  // namespace

std::vector<FindingSite> DefinitionOf(const std::string& kernel, const Variant& variant,
                                      SourceTracer& tracer) {
  const std::string& text = std::get<SourceText>(variant.test->subject).text;
  for (const KernelDefinition& definition : FindKernels(text)) {
    if (definition.name != kernel) continue;
    const std::map<int, std::string_view> lines = PresumedLines(text, kCapturedName, kCapturedName);
    const auto line = std::ranges::find_if(lines, [&](const auto& each) {
      return each.second.begin() <= definition.parameters.begin() &&
             definition.parameters.begin() <= each.second.end();
    });
    if (line == lines.end()) break;
    FindingSite site{{.function = kernel, .line = line->first, .text = Excerpt(line->second, 300)}};
    tracer.Trace(lines, {}, 0, site);
    return {site};
  }
  return {};
}

void TraceSites(const Variant& variant, SourceTracer& tracer, Finding& finding) {
  ForEachFrame(finding, [&](StackFrame& frame) {
    const std::string file = frame.file.empty() ? std::string(kCapturedName) : std::exchange(frame.file, {});
    tracer.Trace(PresumedLines(variant.job.source, kCapturedName, file), {}, 0, frame);
  });
}

}  // namespace kcheck::capture
