#include "harness/planning/shared_program.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "core/build_options.h"
#include "core/source_tokens.h"
#include "core/text.h"
#include "harness/planning/file_scope.h"

namespace kcheck {
namespace {

std::string Suffixed(std::string_view name, size_t member) {
  return fmt::format("{}_kcheck{}", name, member);
}

std::optional<FileScope> ScopeOf(const Job& job) {
  std::string macros;
  for (std::string word : OptionsAsWritten(job.options)) {
    if (word.starts_with("-cl-") || word == "-w") continue;
    if (!word.starts_with("-D") || Contains(word, "\"")) return std::nullopt;
    if (const size_t equals = word.find('='); equals != std::string::npos) word[equals] = ' ';
    macros += fmt::format("#define {}\n", word.substr(2));
  }
  std::optional<FileScope> scope = ScanFileScope(macros + job.source);
  // Compilers treat these names in ways of their own, which a suffix would undo.
  const auto is_special = [](const std::string& name) { return name == "main" || name.starts_with("__"); };
  return scope && std::ranges::none_of(scope->names, is_special) ? scope : std::nullopt;
}

// Empty where one of them is not certain.
std::vector<std::string> KernelsOf(const Job& job, const FileScope& scope, size_t member) {
  std::vector<std::string> kernels;
  for (const Launch& launch : job.launches) {
    std::string name = launch.kernel;
    if (name.empty()) {
      const std::vector<KernelDefinition> defined = FindKernels(job.source);
      if (defined.size() == 1 && !scope.macros_make_kernels) name = defined[0].name;
    }
    if (!scope.names.contains(name)) return {};
    kernels.push_back(Suffixed(name, member));
  }
  return kernels;
}

std::string Enclosed(const std::string& source, const FileScope& scope, size_t member) {
  std::string before, after;
  for (const std::string& macro : scope.macros) {
    before += fmt::format("#pragma push_macro(\"{}\")\n", macro);
    after += fmt::format("#pragma pop_macro(\"{}\")\n", macro);
  }
  for (const std::string& name : scope.names) {
    before += fmt::format("#ifdef {0}\n#error\n#endif\n#define {0} {1}\n", name, Suffixed(name, member));
    after += fmt::format("#undef {}\n", name);
  }
  for (const std::string& extension : scope.extensions) {
    after += fmt::format("#pragma OPENCL EXTENSION {} : disable\n", extension);
  }
  return before + source + "\n\n" + after;
}

}  // namespace

SharedProgram::SharedProgram(const std::vector<const Job*>& jobs) : kernels_(jobs.size()) {
  const Job* first = nullptr;
  std::set<std::string> names;
  int members = 0;
  for (size_t member = 0; member < jobs.size(); ++member) {
    const Job* job = jobs[member];
    if (job == nullptr || job->build_only() || (first != nullptr && job->options != first->options)) continue;
    const std::optional<FileScope> scope = ScopeOf(*job);
    if (scope) kernels_[member] = KernelsOf(*job, *scope, member);
    if (!Has(member)) continue;
    source_ += Enclosed(job->source, *scope, member);
    names.insert(scope->names.begin(), scope->names.end());
    if (members++ == 0) first = job;
  }
  // A keyword, or a name that a built-in already has, would fail alone; the suffix must not hide that.
  for (const std::string& name : names) source_ += fmt::format("enum {{ {} }};\n", name);
  if (members < 2) Abandon();
}

Job SharedProgram::Redirected(size_t member, Job job) const {
  job.source = source_;
  for (size_t i = 0; i < job.launches.size(); ++i) job.launches[i].kernel = kernels_[member][i];
  return job;
}

void SharedProgram::Abandon() { std::fill(kernels_.begin(), kernels_.end(), std::vector<std::string>()); }

}  // namespace kcheck
