#include "harness/running/checking/user_references.h"

#include <fmt/core.h>

#include "core/npy.h"
#include "core/text.h"
#include "harness/diagnosis/causes.h"
#include "harness/running/planning/user_generator.h"
#include "harness/running/planning/whole_source.h"

namespace kcheck {
namespace {

// A reference that saw the schedule could share its faults.
Bindings ReferenceMacros(const Variant& variant) {
  Bindings macros = variant.test->space.params;
  for (const BufferSpec& buffer : variant.test->buffers) {
    if (buffer.role == Role::kScratch) continue;
    for (const Expression& size : buffer.shape) {
      for (const std::string& name : size.Names()) macros[name] = variant.bindings.at(name);
    }
  }
  return macros;
}

// Include folders, macros and the language version, but nothing that relaxes the arithmetic or names a knob.
std::string ReferenceOptions(const Test& test) {
  std::vector<std::string> kept;
  for (const std::string& word : SplitWords(ReplaceAll(ReplaceAll(test.options, "-D ", "-D"), "-I ", "-I"))) {
    const bool describes_source =
        word.starts_with("-D") || word.starts_with("-I") || word.starts_with("-cl-std");
    if (describes_source && !Contains(word, "${")) kept.push_back(word);
  }
  return Join(kept, " ");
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

Outputs RunReferenceKernel(const Variant& variant, const Round& inputs, const RunOnCpu& run_on_cpu) {
  const Test& test = *variant.test;
  const auto& stated = std::get<KernelReference>(test.reference);
  const WholeSource whole =
      MakeWhole(stated.source, ReferenceMacros(variant), ReferenceOptions(test), test.folder);
  const Launch launch{.kernel = stated.kernel,
                      .global = stated.global.empty() ? variant.job.launches[0].global
                                                      : Evaluate(stated.global, variant.bindings),
                      .args = ReferenceArguments(variant)};
  // The test's own deadline is for a tuned kernel on its device.
  const Job job{whole.text, whole.options, variant.job.buffers,
                {launch},   {inputs},      std::max(test.timeout, Job().timeout)};
  Outcome outcome = run_on_cpu(job);
  if (outcome.clean()) return std::move(outcome.outputs);
  const Verdict verdict = Judge(job, outcome, {});
  throw ToolError(fmt::format("the reference kernel ({}:{}) failed on the CPU: {}\n{}",
                              test.reference_where.file, test.reference_where.line, verdict.message,
                              Join(verdict.details, "\n")));
}

std::map<std::string, Tensor> RunReferenceCommand(const Variant& variant, const Round& inputs) {
  const Test& test = *variant.test;
  const std::vector<Buffer>& buffers = variant.job.buffers;
  const TemporaryFolder folder;
  const auto file_of = [&](size_t i) {
    return folder.path() / fmt::format("{}-{}.npy", i, SafeFileName(buffers[i].name));
  };
  Bindings bindings = variant.bindings;
  for (size_t i = 0; i < buffers.size(); ++i) {
    bindings[buffers[i].name] = file_of(i).string();
    if (IsInput(buffers[i].role))
      WriteFile(file_of(i), FormatNpy(Materialize(buffers[i].type, inputs.fills[i])));
  }
  const Command command = UserCommand(std::get<CommandReference>(test.reference).argv, test, bindings);
  const Finished finished = RunToEnd(command, std::max(test.timeout, Job().timeout));
  if (!finished.exit.ok()) throw ToolError(DescribeFailure("the reference command", finished));

  std::map<std::string, Tensor> outputs;
  for (size_t i = 0; i < buffers.size(); ++i) {
    if (!IsOutput(buffers[i].role)) continue;
    if (!std::filesystem::exists(file_of(i))) {
      throw ToolError(fmt::format("the reference command did not write ${{{}}}", buffers[i].name));
    }
    outputs[buffers[i].name] = ReadNpy(file_of(i));
  }
  return outputs;
}

std::string ReferenceRecipe(const Variant& variant) {
  std::vector<std::string> parts;
  if (const auto* kernel = std::get_if<KernelReference>(&variant.test->reference)) {
    for (const auto& macro : ReferenceMacros(variant)) parts.push_back(ToString(macro.second));
    parts.push_back(ToString(Evaluate(kernel->global, variant.bindings)));
    for (const Argument& argument : ReferenceArguments(variant)) {
      parts.push_back(fmt::format("{} {} {}", argument.offset, argument.size, argument.bytes));
    }
  } else if (const auto* command = std::get_if<CommandReference>(&variant.test->reference)) {
    for (const auto& [name, value] : variant.bindings) {
      if (Contains(Join(command->argv, " "), "${" + name + "}")) parts.push_back(ToString(value));
    }
  } else if (variant.reduced) {
    // A smaller problem may have other attributes too.
    for (const auto& binding : variant.bindings) parts.push_back(ToString(binding.second));
  }
  return Join(parts, "\n");
}

}  // namespace kcheck
