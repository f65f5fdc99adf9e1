#include "harness/planning/reference_job.h"

#include <algorithm>

#include "harness/planning/options.h"
#include "harness/planning/whole_source.h"

namespace kcheck {
namespace {

// The params, and the knobs that size the problem. A reference that saw the schedule could share its faults.
Bindings VisibleToReference(const Variant& variant) {
  Bindings visible = variant.test->space.params;
  for (const BufferSpec& buffer : variant.test->buffers) {
    if (buffer.role == Role::kScratch) continue;
    for (const Expression& size : buffer.shape) {
      for (const std::string& name : size.Names()) visible[name] = variant.bindings.at(name);
    }
  }
  return visible;
}

// Of several launches: every buffer but scratch, in order.
std::vector<Argument> ReferenceArguments(const Variant& variant) {
  const Job& job = variant.job;
  std::vector<Argument> arguments;
  if (job.launches.size() == 1 && !variant.test->launches.empty()) {
    arguments = job.launches[0].args;
    std::erase_if(arguments,
                  [](const Argument& argument) { return argument.kind == Argument::Kind::kLocal; });
    return arguments;
  }
  for (int i = 0; i < std::ssize(job.buffers); ++i) {
    if (job.buffers[i].role != Role::kScratch) arguments.push_back(BufferArgument(i));
  }
  return arguments;
}

}  // namespace

Job ReferenceJob(const Variant& variant, const KernelReference& stated, std::string_view device_macros) {
  const Test& test = *variant.test;
  const Bindings visible = VisibleToReference(variant);
  WholeSource whole =
      MakeWhole(stated.source, AsMacros(visible), ReferenceOptions(test, variant.bindings, visible),
                test.folder, device_macros);
  return {.source = std::move(whole.text),
          .options = std::move(whole.options),
          .launches = {{.kernel = stated.kernel,
                        .global = Evaluate(stated.global, variant.bindings),
                        .args = ReferenceArguments(variant)}},
          // The test's own deadline is for a tuned kernel on its device.
          .timeout = std::max(test.timeout, Job().timeout)};
}

}  // namespace kcheck
