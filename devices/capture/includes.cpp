#include "devices/capture/includes.h"

#include <sys/stat.h>

#include <algorithm>
#include <cctype>
#include <vector>

#include "core/build_options.h"

namespace kcheck::capture {
namespace {

constexpr size_t kMostIncludedFiles = 1000;

class IncludeGatherer {
 public:
  IncludeGatherer(std::vector<std::string> folders, const std::map<std::string, std::string>& headers)
      : folders_(std::move(folders)), headers_(headers) {}

  // Lines in comments and in dead branches are followed too, which does no harm.
  std::string Rewritten(std::string text, const std::string& own_folder) {
    for (size_t at = 0; (at = text.find("include", at)) != std::string::npos;) {
      const size_t sign = at == 0 ? at : text.find_last_not_of(" \t", at - 1);
      at += 7;
      const size_t open = text.find_first_not_of(" \t", at);
      if (sign == std::string::npos || text[sign] != '#' || open == std::string::npos) continue;
      if (text[open] != '"' && text[open] != '<') continue;
      const size_t close = text.find_first_of("\">\n", open + 1);
      if (close == std::string::npos || text[close] == '\n') continue;
      const std::string name =
          Follow(text.substr(open + 1, close - open - 1), text[open] == '"' ? own_folder : "");
      if (!name.empty()) text.replace(open, close - open + 1, '"' + name + '"');
    }
    return text;
  }

  Json files = Json::object();

 private:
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
};

}  // namespace

Json GatherSource(const std::string& source, const std::string& options,
                  const std::map<std::string, std::string>& headers) {
  std::string kept = options;
  std::vector<std::string> folders = TakeIncludeFolders(kept);
  folders.emplace_back(".");
  IncludeGatherer gatherer(std::move(folders), headers);
  const std::string blob = StoreText(gatherer.Rewritten(source, ""));
  return {{"source", blob}, {"includes", gatherer.files}, {"options", kept}};
}

}  // namespace kcheck::capture
