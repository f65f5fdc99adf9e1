#include "harness/cli/inputs.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "core/profile.h"
#include "core/text.h"
#include "devices/recording/gaps.h"
#include "harness/loading/bare_source.h"
#include "harness/loading/case_file.h"
#include "harness/loading/mace_file.h"
#include "harness/loading/source_helpers.h"
#include "harness/loading/yaml.h"
#include "harness/models/models.h"

namespace kcheck {
namespace {

namespace fs = std::filesystem;

std::string ExtensionOf(const Path& path) { return Lowercase(path.extension().string()); }

// The dumps of an earlier run are cases too, but nobody means to run them along with their own.
void FindFiles(const Path& folder, const std::set<std::string>& extensions, std::vector<Path>& files) {
  std::error_code error;
  const std::set<Path> entries(fs::directory_iterator(folder, error), fs::directory_iterator{});
  if (error) throw InputError(fmt::format("cannot read {}: {}", folder.string(), error.message()));
  for (const Path& entry : entries) {
    if (entry.filename().string().starts_with('.')) continue;
    if (fs::is_directory(fs::symlink_status(entry))) {
      if (!fs::exists(entry / "results.jsonl")) FindFiles(entry, extensions, files);
    } else if (extensions.contains(ExtensionOf(entry))) {
      files.push_back(entry);
    }
  }
}

// Profiles, farm files and baselines live beside cases. A key that is near `tests` counts, so that a
// misspelling is an error and not a silent skip.
bool LooksLikeCase(const Path& path) {
  const Yaml document = Yaml::Load(path);
  if (!document.IsMap()) return !document.IsNull();
  if (IsDeployment(document)) return true;
  const std::vector<Yaml::Entry> entries = document.Entries();
  return std::any_of(entries.begin(), entries.end(), [](const Yaml::Entry& entry) {
    return Contains(UnknownName("key", entry.key, {"tests"}), "did you mean");
  });
}

CaseFile LoadInput(const Path& path, const Bindings& settings, std::vector<std::string>& notes) {
  if (IsModel(path)) {
    ImportedModel model = LoadModel(path, settings);
    notes.insert(notes.end(), model.notes.begin(), model.notes.end());
    return std::move(model.tests);
  }
  return LoadCaseFile(path, settings);
}

void NoteUnusedSources(const std::vector<Path>& cases, const std::vector<Path>& sources,
                       std::vector<std::string>& notes) {
  if (sources.empty()) return;
  std::string texts;
  for (const auto* files : {&cases, &sources}) {
    for (const Path& file : *files)
      texts += Guarded([&] { return ReadTextFile(file); }, [](const char* /*why*/) { return std::string(); });
  }
  std::vector<std::string> unused;
  for (const Path& source : sources) {
    if (!Contains(texts, source.filename().string())) unused.push_back(source);
  }
  if (!unused.empty())
    notes.push_back("not built, since the folder has cases and none names them: " + capture::SomeOf(unused));
}

// A folder's case files or, where it has none, its sources.
std::vector<Path> InputsInFolder(const Path& folder, std::vector<std::string>& notes) {
  std::vector<Path> files;
  FindFiles(folder, {".yaml", ".yml"}, files);
  const auto others = std::stable_partition(files.begin(), files.end(), LooksLikeCase);
  for (auto other = others; other != files.end(); ++other)
    notes.push_back(other->string() + " has no `tests:`, so it was not run");
  files.erase(others, files.end());
  std::vector<Path> sources;
  FindFiles(folder, {".cl"}, sources);
  if (files.empty()) {
    files = std::move(sources);
  } else {
    NoteUnusedSources(files, sources, notes);
  }
  if (files.empty())
    throw InputError({folder}, "this folder holds no case file (*.yaml with `tests:`) and no source (*.cl)");
  return files;
}

SortedSources SortSourcesAmong(std::vector<Path> files, std::vector<std::string>& notes) {
  std::erase_if(files, [](const Path& file) { return ExtensionOf(file) != ".cl"; });
  SortedSources sorted = files.size() > 1 ? SortSources(files) : SortedSources();
  // With nothing else to run, each must say what it lacks.
  if (sorted.helpers.size() == files.size()) return {};
  const auto names = [](const auto& paths) { return Join({paths.begin(), paths.end()}, ", "); };
  if (!sorted.helpers.empty())
    notes.push_back("not built alone, since they have no kernel or another source includes them: " +
                    names(sorted.helpers));
  for (const auto& [file, preludes] : sorted.preludes) {
    if (!preludes.empty())
      notes.push_back(
          fmt::format("{} is built after {}, whose names it uses", file.string(), names(preludes)));
  }
  return sorted;
}

}  // namespace

Inputs LoadInputs(const std::vector<std::string>& paths, const Bindings& settings) {
  Inputs inputs;
  std::set<Path> seen;
  std::vector<Path> files;
  for (const std::string& path : paths) {
    std::error_code ignored;
    for (const Path& file :
         fs::is_directory(path, ignored) ? InputsInFolder(path, inputs.notes) : std::vector<Path>{path}) {
      const Path identity = fs::weakly_canonical(file, ignored);
      if (seen.insert(identity.empty() ? file : identity).second) files.push_back(file.lexically_normal());
    }
  }
  SortedSources sources = SortSourcesAmong(files, inputs.notes);
  for (const Path& file : files) {
    if (sources.helpers.contains(file)) continue;
    inputs.cases.push_back(ExtensionOf(file) == ".cl" ? LoadBareSource(file, settings, sources.preludes[file])
                                                      : LoadInput(file, settings, inputs.notes));
  }
  return inputs;
}

Inputs InputsOfProgram(const std::vector<std::string>& words) {
  // Three years: a program from the command line has no deadline.
  constexpr double kEndless = 1e8;
  CaseFile file{.devices = {std::string(kEmulatorName)}};
  file.tests.push_back({.where = {std::string(kCommandLineMark) + ShellLine(words)},
                        .folder = ".",
                        .name = Path(words.at(0)).filename(),
                        .subject = WholeProgram{.argv = words, .from_command_line = true},
                        .timeout = kEndless});
  return {{std::move(file)}};
}

std::vector<Path> SourceFolders(const std::vector<std::string>& folders) {
  for (const std::string& folder : folders) {
    if (std::error_code ignored; !fs::exists(folder, ignored))
      throw InputError(fmt::format("--sources: there is no folder '{}'", folder));
  }
  return {folders.begin(), folders.end()};
}

}  // namespace kcheck
