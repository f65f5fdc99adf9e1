#include "devices/capture/includes.h"

#include <sys/stat.h>

#include <algorithm>
#include <cctype>
#include <filesystem>
#include <set>
#include <vector>

#include "core/build_options.h"
#include "devices/capture/progress.h"

namespace kcheck::capture {
namespace {

constexpr size_t kMostIncludedFiles = 1000;

constexpr const char* kNameCharacters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_";

// The name, the "file" or the <file> that `text` starts with; empty for anything else.
std::string FirstToken(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(" \t"), text.size()));
  if (!text.starts_with('"') && !text.starts_with('<'))
    return std::string(text.substr(0, text.find_first_not_of(kNameCharacters)));
  const size_t close = text.find_first_of("\">\n", 1);
  return std::string(close == std::string::npos || text[close] == '\n' ? "" : text.substr(0, close + 1));
}

// Where the next #`directive` from `at` on has its first operand.
size_t NextOperand(const std::string& text, std::string_view directive, size_t at) {
  while ((at = text.find(directive, at)) != std::string::npos) {
    const size_t sign = at == 0 ? at : text.find_last_not_of(" \t", at - 1);
    at += directive.size();
    if (sign != std::string::npos && text[sign] == '#') return text.find_first_not_of(" \t", at);
  }
  return at;
}

class IncludeGatherer {
 public:
  IncludeGatherer(std::vector<std::string> folders, const std::map<std::string, std::string>& headers)
      : folders_(std::move(folders)), headers_(headers) {}

  // Lines in comments and in dead branches are followed too, which does no harm.
  std::string Rewritten(std::string text, const std::string& own_folder) {
    for (size_t at = 0; (at = NextOperand(text, "define", at)) != std::string::npos;)
      Define(std::string_view(text).substr(at));
    for (size_t at = 0; (at = NextOperand(text, "include", at)) != std::string::npos;) {
      const std::string written = FirstToken(std::string_view(text).substr(at)), file = Expanded(written);
      // A macro that nothing defines is in a dead branch.
      if (file.empty() && macros_.contains(written)) unfollowed.insert(written);
      if (file.empty()) continue;
      const std::string name = Follow(file.substr(1, file.size() - 2), file[0] == '"' ? own_folder : "");
      if (!name.empty()) text.replace(at, written.size(), '"' + name + '"');
    }
    return text;
  }

  // Takes "NAME VALUE" or "NAME=VALUE".
  void Define(std::string_view text) {
    const std::string name = FirstToken(text);
    if (!name.empty())
      macros_[name].insert(
          FirstToken(text.substr(name.size() + (text.substr(name.size()).starts_with('=') ? 1 : 0))));
  }

  std::set<std::string> unfollowed;  // Macros that name a file in a way that takes a preprocessor to tell.
  Json files = Json::object();

 private:
  // A "file" or <file>, through macros that have one definition each; or else empty.
  std::string Expanded(std::string token) const {
    for (int depth = 0; depth < 16; ++depth) {
      if (token.starts_with('"') || token.starts_with('<')) return token;
      const auto macro = macros_.find(token);
      if (macro == macros_.end() || macro->second.size() != 1) break;
      token = *macro->second.begin();
    }
    return {};
  }

  // The file's new name; empty where it is not found.
  std::string Follow(const std::string& spelled, const std::string& own_folder) {
    if (const auto header = headers_.find(spelled); header != headers_.end()) {
      return Adopt("header " + spelled, spelled, header->second, own_folder);
    }
    std::vector<std::string> folders = folders_;
    if (!own_folder.empty()) folders.insert(folders.begin(), own_folder);
    for (const std::string& folder : folders) {
      const std::string path = spelled.starts_with('/') ? spelled : (folder + '/').append(spelled);
      struct stat status {};
      if (stat(path.c_str(), &status) != 0 || !S_ISREG(status.st_mode)) continue;
      const std::string identity = std::to_string(status.st_dev) + " " + std::to_string(status.st_ino);
      return Adopt(identity, spelled, ReadWhole(path).value_or(""), path.substr(0, path.rfind('/') + 1));
    }
    return {};
  }

  std::string Adopt(const std::string& identity, const std::string& spelled, const std::string& text,
                    const std::string& folder) {
    if (const auto known = names_.find(identity); known != names_.end()) return known->second;
    if (names_.size() == kMostIncludedFiles) return {};
    std::string name = spelled.substr(spelled.rfind('/') + 1, 100);
    std::replace_if(
        name.begin(), name.end(), [](unsigned char c) { return std::isalnum(c) == 0 && c != '.'; }, '_');
    name = std::to_string(names_.size() + 1) + "-" + name;
    names_[identity] = name;
    const std::string blob = StoreText(Rewritten(text, folder));
    files[name] = blob;
    return name;
  }

  std::vector<std::string> folders_;
  const std::map<std::string, std::string>& headers_;
  std::map<std::string, std::string> names_;
  std::map<std::string, std::set<std::string>> macros_;
};

}  // namespace

Json GatherSource(const std::string& source, const std::string& options,
                  const std::map<std::string, std::string>& headers) {
  std::string kept = options;
  std::vector<std::string> folders = TakeIncludeFolders(kept);
  folders.emplace_back(".");
  IncludeGatherer gatherer(folders, headers);
  for (const std::string& word : OptionsAsWritten(kept)) {
    // Drivers differ in whether quotes need a backslash.
    if (word.starts_with("-D"))
      gatherer.Define(word.find('\\') != std::string::npos ? Unquoted(word.substr(2)) : word.substr(2));
  }
  const std::string blob = StoreText(gatherer.Rewritten(source, ""));
  for (const std::string& macro : gatherer.unfollowed) CountMissed(kMissedInclude, macro);
  // The case then still builds on this machine.
  for (size_t i = 0; !gatherer.unfollowed.empty() && i < folders.size(); ++i) {
    std::error_code absent;
    const std::string folder = std::filesystem::canonical(folders[i], absent);
    if (!absent) kept += folder.find(' ') == std::string::npos ? " -I " + folder : " -I \"" + folder + '"';
  }
  return {{"source", blob}, {"includes", gatherer.files}, {"options", kept}};
}

}  // namespace kcheck::capture
