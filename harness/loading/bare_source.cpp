#include "harness/loading/bare_source.h"

#include <fmt/core.h>

#include <map>
#include <set>

#include "core/source_tokens.h"
#include "core/text.h"

namespace kcheck {
namespace {

// TVM after 0.7 puts this before each kernel, and builds each part alone.
constexpr std::string_view kPartMark = "// Function:";

struct NamedPart {
  std::string name;
  std::string text;
};

// What comes before the first mark goes with every part.
std::vector<NamedPart> MarkedParts(std::string_view source) {
  std::vector<NamedPart> parts;
  std::string preamble;
  int number = 0;
  for (const std::string_view line : SplitLines(source)) {
    ++number;
    if (line.starts_with(kPartMark)) {
      parts.push_back(
          {std::string(Trim(line.substr(kPartMark.size()))), fmt::format("{}#line {}\n", preamble, number)});
    }
    (parts.empty() ? preamble : parts.back().text).append(line).append("\n");
  }
  // Elsewhere the mark may be an ordinary comment, on a helper that kernels share.
  for (const NamedPart& part : parts) {
    if (FindKernels(part.text).empty()) return {};
  }
  return parts;
}

// Each kernel alone shows which are at fault; the whole shows what fails only together.
std::vector<NamedPart> KernelsAndWhole(const std::string& source) {
  std::vector<NamedPart> parts;
  std::set<std::string> seen;
  for (const KernelDefinition& kernel : FindKernels(source)) {
    if (seen.insert(kernel.name).second)
      parts.push_back({kernel.name, IsolateKernels(source, {kernel.name})});
  }
  if (parts.size() != 1) parts.push_back({"whole program", source});
  return parts;
}

}  // namespace

CaseFile LoadBareSource(const Path& path, const Bindings& macros, const std::vector<Path>& preludes) {
  const Location where{path.string(), 1};
  const std::string source = At(where, [&] { return ReadTextFile(path); });
  if (source.find('\0') != std::string::npos)
    throw InputError(where, "this is not UTF-8 text; is it a program binary, or UTF-16?");
  if (preludes.empty() && !Contains(source, "kernel") && !Contains(source, "#include"))
    throw InputError(where, "this source has no kernel");

  std::vector<NamedPart> parts = MarkedParts(source);
  if (parts.empty()) parts = KernelsAndWhole(source);
  std::string before;
  for (const Path& prelude : preludes)
    before += fmt::format("#include \"{}\"\n", prelude.filename().string());
  if (!before.empty()) before += "#line 1\n";
  CaseFile file;
  std::map<std::string, int> uses;
  for (const NamedPart& part : parts) {
    const int use = ++uses[part.name];
    file.tests.push_back({.where = where,
                          .folder = path.parent_path(),
                          .name = use == 1 ? part.name : fmt::format("{} ({})", part.name, use),
                          .subject = SourceText{where, before + part.text, path.parent_path()},
                          .space = {.params = macros}});
  }
  return file;
}

}  // namespace kcheck
