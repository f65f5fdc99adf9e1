#include "harness/cli/inputs.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "core/text.h"
#include "harness/loading/bare_source.h"
#include "harness/loading/case_file.h"
#include "harness/loading/mace_file.h"
#include "harness/loading/yaml.h"
#include "harness/models/models.h"

namespace kcheck {
namespace {

namespace fs = std::filesystem;

std::string ExtensionOf(const Path& path) { return Lowercase(path.extension().string()); }

// The dumps of an earlier run are cases too, but nobody means to run them along with their own.
void FindYamlFiles(const Path& folder, std::vector<Path>& files) {
  std::error_code error;
  const std::set<Path> entries(fs::directory_iterator(folder, error), fs::directory_iterator{});
  if (error) throw InputError(fmt::format("cannot read {}: {}", folder.string(), error.message()));
  for (const Path& entry : entries) {
    if (entry.filename().string().starts_with('.')) continue;
    if (fs::is_directory(fs::symlink_status(entry))) {
      if (!fs::exists(entry / "results.jsonl")) FindYamlFiles(entry, files);
    } else if (ExtensionOf(entry) == ".yaml" || ExtensionOf(entry) == ".yml") {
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
  if (ExtensionOf(path) == ".cl") return LoadBareSource(path, settings);
  if (IsModel(path)) {
    ImportedModel model = LoadModel(path, settings);
    notes.insert(notes.end(), model.notes.begin(), model.notes.end());
    return std::move(model.tests);
  }
  return LoadCaseFile(path, settings);
}

}  // namespace

Inputs LoadInputs(const std::vector<std::string>& paths, const Bindings& settings) {
  Inputs inputs;
  std::set<Path> seen;
  const auto load = [&](const Path& file) {
    std::error_code ignored;
    const Path identity = fs::weakly_canonical(file, ignored);
    if (seen.insert(identity.empty() ? file : identity).second)
      inputs.cases.push_back(LoadInput(file.lexically_normal(), settings, inputs.notes));
  };
  for (const std::string& path : paths) {
    if (std::error_code ignored; !fs::is_directory(path, ignored)) {
      load(path);
      continue;
    }
    std::vector<Path> files;
    FindYamlFiles(path, files);
    const auto others = std::stable_partition(files.begin(), files.end(), LooksLikeCase);
    if (others == files.begin())
      throw InputError({path}, "this folder holds no case file (*.yaml with `tests:`)");
    std::for_each(files.begin(), others, load);
    for (auto other = others; other != files.end(); ++other)
      inputs.notes.push_back(other->string() + " has no `tests:`, so it was not run");
  }
  return inputs;
}

}  // namespace kcheck
