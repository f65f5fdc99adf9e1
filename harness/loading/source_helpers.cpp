#include "harness/loading/source_helpers.h"

#include <algorithm>

#include "core/error.h"
#include "core/source_tokens.h"
#include "core/text.h"

namespace kcheck {
namespace {

struct SourceOutline {
  std::set<std::string> names;
  std::set<std::string> defined;  // Its macros, and its functions, types and tables.
  std::set<Path> included;
  std::set<std::string> in_code;                           // The names outside its directives.
  std::multimap<std::string, std::string> macros_by_name;  // Each macro, under each name in its text.
  std::set<std::string> macros;
  bool has_kernel = false;
};

SourceOutline OutlineOf(const Path& file) {
  const std::string text = At({file.string()}, [&] { return ReadTextFile(file); });
  SourceOutline outline{.names = NamesIn(text)};
  const std::vector<SourceToken> tokens = Tokenize(text);
  int depth = 0;
  bool in_value = false;
  for (size_t i = 0; i < tokens.size(); ++i) {
    const std::string_view word = tokens[i].text;
    if (tokens[i].is_directive()) {
      const std::vector<SourceToken> parts = tokens[i].Parts();
      if (parts.size() < 2) continue;
      const std::string_view name = parts[1].text;
      if (parts[0].text == "define") {
        outline.defined.emplace(name);
        outline.macros.emplace(name);
        for (size_t k = 2; k < parts.size(); ++k) outline.macros_by_name.emplace(parts[k].text, name);
      }
      if (parts[0].text == "include" && name.size() > 2 && name[0] == '"')
        outline.included.insert((file.parent_path() / name.substr(1, name.size() - 2)).lexically_normal());
      continue;
    }
    if (IsIdentifier(word)) outline.in_code.emplace(word);
    depth += static_cast<int>(word == "{" || word == "(" || word == "[") -
             static_cast<int>(word == "}" || word == ")" || word == "]");
    if (depth != 0) continue;
    in_value = word == "=" || (in_value && word != ";");
    if (!in_value && IsIdentifier(word) && !word.starts_with("__") && i + 1 < tokens.size() &&
        Contains("([=;", tokens[i + 1].text)) {
      outline.defined.emplace(word);
    }
  }
  return outline;
}

using SourceOutlines = std::map<Path, SourceOutline>;

// A kernel may be declared through a macro, of any of the files.
void FindWhichHaveKernels(SourceOutlines& outlines) {
  std::multimap<std::string, std::string> macros;
  for (auto& [file, outline] : outlines) macros.merge(outline.macros_by_name);
  std::set<std::string> declaring;
  for (std::vector<std::string> open = {"kernel", "__kernel"}; !open.empty();) {
    const auto [name, is_new] = declaring.insert(open.back());
    open.pop_back();
    for (auto [macro, end] = macros.equal_range(*name); is_new && macro != end; ++macro)
      open.push_back(macro->second);
  }
  for (auto& [file, outline] : outlines) {
    for (const std::string& name : declaring) {
      outline.has_kernel |= outline.in_code.contains(name);
      // Its use looks like a function's definition.
      if (!outline.macros.contains(name)) outline.defined.erase(name);
    }
  }
}

void AddIncluded(const Path& file, const SourceOutlines& outlines, std::set<Path>& reached) {
  if (!outlines.contains(file) || !reached.insert(file).second) return;
  for (const Path& included : outlines.at(file).included) AddIncluded(included, outlines, reached);
}

// A helper's own preludes come before it.
void AddPreludes(const Path& file, const SourceOutlines& outlines, std::set<Path>& present,
                 std::vector<Path>& preludes) {
  for (const auto& [path, helper] : outlines) {
    if (helper.has_kernel || present.contains(path) || path.parent_path() != file.parent_path()) continue;
    const auto is_missing = [&](const std::string& name) {
      return outlines.at(file).names.contains(name) && std::ranges::none_of(present, [&](const Path& there) {
               return outlines.at(there).defined.contains(name);
             });
    };
    if (std::ranges::none_of(helper.defined, is_missing)) continue;
    AddIncluded(path, outlines, present);
    AddPreludes(path, outlines, present, preludes);
    preludes.push_back(path);
  }
}

}  // namespace

std::set<std::string> NamesIn(std::string_view source) {
  std::set<std::string> names;
  for (const SourceToken& token : Tokenize(source)) {
    for (const SourceToken& part : token.is_directive() ? token.Parts() : std::vector{token}) {
      if (IsIdentifier(part.text)) names.emplace(part.text);
    }
  }
  return names;
}

SortedSources SortSources(const std::vector<Path>& files) {
  SourceOutlines outlines;
  for (const Path& file : files) outlines[file] = OutlineOf(file);
  FindWhichHaveKernels(outlines);
  std::set<Path> included;
  for (const auto& [file, outline] : outlines) {
    for (const Path& other : outline.included) {
      if (other != file) included.insert(other);
    }
  }
  SortedSources sorted;
  for (const auto& [file, outline] : outlines) {
    std::set<Path> present;
    AddIncluded(file, outlines, present);
    // A file that was not given may hold a kernel too.
    const bool builds = std::ranges::any_of(present, [&](const Path& part) {
      const SourceOutline& text = outlines.at(part);
      return text.has_kernel ||
             std::ranges::any_of(text.included, [&](const Path& other) { return !outlines.contains(other); });
    });
    if (included.contains(file) || !builds) {
      sorted.helpers.insert(file);
    } else {
      AddPreludes(file, outlines, present, sorted.preludes[file]);
    }
  }
  return sorted;
}

}  // namespace kcheck
