#include "harness/running/case_findings.h"

#include "core/build_options.h"
#include "core/presumed_line.h"
#include "core/text.h"
#include "harness/planning/options.h"

namespace kcheck {
namespace {

std::vector<Path> PlacesOfSource(const Variant& variant) {
  const Test& test = *variant.test;
  std::vector<Path> places;
  if (const auto* source = WrittenSourceOf(test))
    places = {source->file.empty() ? Path(source->where.file) : source->file, source->folder};
  std::string options = OptionsFor(test, variant.bindings);
  for (const std::string& folder : TakeIncludeFolders(options)) places.push_back(test.folder / folder);
  places.push_back(test.folder);
  return places;
}

}  // namespace

void TraceFindings(const Variant& variant, SourceTracer& tracer, Verdict& verdict) {
  if (verdict.findings.empty()) return;
  const bool is_users = HasUsersKernels(*variant.test);
  const std::string untraced = MessageOf(LeadOf(verdict.findings));
  const std::vector<Path> places = is_users ? PlacesOfSource(variant) : std::vector<Path>();
  for (Finding& finding : verdict.findings) {
    ForEachFrame(finding, [&](StackFrame& frame) {
      frame.source.clear();
      if (!is_users) return;
      // The macros before the first #line are in no file.
      tracer.Trace(PresumedLines(variant.job.source, "", frame.file.empty() ? "kernel.cl" : frame.file),
                   places, variant.test->where.line, frame);
    });
  }
  verdict.message = ReplaceAll(verdict.message, untraced, MessageOf(LeadOf(verdict.findings)));
}

}  // namespace kcheck
