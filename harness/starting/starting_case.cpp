#include "harness/starting/starting_case.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/features.h"
#include "core/source_tokens.h"
#include "core/text.h"
#include "devices/compilers/clang.h"
#include "harness/loading/source_helpers.h"
#include "harness/planning/whole_source.h"
#include "harness/starting/guessed_test.h"

namespace kcheck {
namespace {

std::string OptionWord(std::string_view flag, const std::string& value) {
  const std::string escaped = ReplaceAll(value, "\"", "\\\"");
  return std::string(flag) + (Contains(value, " ") ? '"' + escaped + '"' : escaped);
}

// Its -I folders start at `start`.
std::string OptionsOf(const StartingRequest& request, const Path& start) {
  std::vector<std::string> words;
  words.reserve(request.macros.size());
  for (const std::string& macro : request.macros) words.push_back(OptionWord("-D", macro));
  for (const std::string& folder : request.include_folders) {
    if (!std::filesystem::is_directory(folder)) throw InputError(fmt::format("-I {} is no folder", folder));
    words.push_back(OptionWord("-I", std::filesystem::proximate(folder, start)));
  }
  return Join(words, " ");
}

struct BuiltSource {
  std::string options;  // As the case is to state them.
  WholeSource whole;
  std::vector<KernelFigures> kernels;
};

// In the oldest language that takes the source, since most boards have no other.
BuiltSource BuildInOldestLanguage(const StartingRequest& request) {
  const SourceText source{.text = ReadTextFile(request.source), .folder = request.source.parent_path()};
  const Profile board = request.board.value_or(Profile());
  std::string first_log;
  for (const char* language : {"", " -cl-std=CL2.0", " -cl-std=CL3.0"}) {
    const std::string options(Trim(OptionsOf(request, request.case_folder) + language));
    // The case's folder may not be there yet.
    WholeSource whole =
        MakeWhole(source, {}, OptionsOf(request, ".") + language, ".", FeatureMacros(board, {}));
    Outcome built = InspectSource({.source = whole.text, .options = whole.options}, board,
                                  request.board ? Features::kPossible : Features::kAll)
                        .outcome;
    if (built.end == Outcome::End::kLost) throw ToolError(built.log);
    if (built.end == Outcome::End::kCompleted) return {options, std::move(whole), std::move(built.kernels)};
    if (first_log.empty()) first_log = built.build_log;
  }
  std::vector<std::string_view> lines = SplitLines(first_log);
  lines.resize(std::min<size_t>(lines.size(), 9));
  throw InputError(
      fmt::format("this source does not build; give its macros with -D, its headers with -I, or its board "
                  "with --device\n{}",
                  Join({lines.begin(), lines.end()}, "\n")));
}

// Macros may make the kernel or hide its calls, and then the whole source has to do.
std::string TextReachedFrom(const std::string& source, const std::string& kernel) {
  const bool spelt_out = std::ranges::count(FindKernels(source), kernel, &KernelDefinition::name) > 0;
  return spelt_out ? IsolateKernels(source, {kernel}) : source;
}

}  // namespace

std::vector<CaseEntry> StartingCase(const StartingRequest& request) {
  const BuiltSource built = BuildInOldestLanguage(request);
  if (built.kernels.empty()) throw InputError("this source has no kernel; is one behind a macro for -D?");
  const TemporaryFolder scratch;
  WriteFile(scratch.path() / "whole.cl", built.whole.text);
  const auto signatures = capture::CompiledSignatures(scratch.path() / "whole.cl", built.whole.options,
                                                      request.board ? &*request.board : nullptr);
  if (!signatures) throw ToolError("clang could not give the kernels' signatures");

  // Params and knobs become macros, so they must not take a name that the source or its options have.
  const std::set<std::string> taken = NamesIn(built.whole.text + "\n" + Join(request.macros, " "));
  std::vector<CaseEntry> entries;
  for (const KernelFigures& kernel : built.kernels) {
    CaseEntry entry = GuessTest(kernel, signatures->at(kernel.kernel),
                                TextReachedFrom(built.whole.text, kernel.kernel), taken);
    entry.test.subject = SourceText{.file = std::filesystem::proximate(request.source, request.case_folder)};
    entry.test.options = built.options;
    entries.push_back(std::move(entry));
  }
  return entries;
}

}  // namespace kcheck
