// A board has no clang, so nothing is preprocessed here. Each file that a word of a directive or of an option
// names is kept under that name, and clang chooses among them when the case is run.
#include "devices/capture/includes.h"

#include <algorithm>
#include <filesystem>
#include <sstream>
#include <vector>

#include "core/build_options.h"

namespace kcheck::capture {
namespace {

namespace fs = std::filesystem;

constexpr size_t kMostKeptFiles = 1000;
constexpr uintmax_t kLargestHeader = 16 << 20;

class HeaderKeeper {
 public:
  HeaderKeeper(std::vector<std::string> folders, const std::map<std::string, std::string>& given)
      : folders_(std::move(folders)), given_(given) {}

  // `name` and `path` are the text's own: in the recording, and on this machine.
  std::string KeepForDirectives(const std::string& text, const fs::path& name, const fs::path& path) {
    std::istringstream lines(text);
    std::string kept;
    bool continues = false;
    for (std::string line; std::getline(lines, line);) {
      const size_t start = line.find_first_not_of(" \t\xEF\xBB\xBF");
      const bool is_directive = (start != std::string::npos && line[start] == '#') || continues;
      continues = is_directive && (line.ends_with('\\') || line.ends_with("\\\r"));
      kept.append(is_directive ? KeepForWords(line, name, path) : line).append(lines.eof() ? "" : "\n");
    }
    return kept;
  }

  // A quoted word changes where its file had to get another name.
  std::string KeepForWords(std::string line, const fs::path& name, const fs::path& path) {
    for (size_t at = 0; (at = line.find_first_not_of(kSeparators, at)) != std::string::npos;) {
      if (line.compare(at, 2, "//") == 0 || line.compare(at, 2, "/*") == 0) break;
      const char before = at > 0 ? line[at - 1] : ' ';
      const bool is_quoted = before == '"' || before == '<';
      const size_t end = line.find_first_of(is_quoted ? "\">\\" : kSeparators, at);
      std::string word = line.substr(at, end - at);
      const size_t length = word.size();
      if (is_quoted || word.find('.') != std::string::npos) {
        const std::string renamed = Keep(word, name, before == '<' ? fs::path() : path);
        if (is_quoted && !renamed.empty()) line.replace(at, length, word = renamed);
      } else {
        // A macro may add the extension.
        for (const char* extension : {".h", ".cl"}) Keep(word + extension, name, path);
      }
      at += word.size();
    }
    return line;
  }

  Json files = Json::object();

 private:
  static constexpr const char* kSeparators = " \t\r\"<>(),=#\\";

  // Gives the file's name from the includer's place, unless `word` still finds it or there is no file.
  std::string Keep(const std::string& word, const fs::path& includer, const fs::path& includers_path) {
    if (const auto header = given_.find(word); header != given_.end())
      return Adopt("given " + word, header->second, word, includer);
    std::vector<std::string> folders = folders_;
    if (includers_path.is_absolute()) folders.insert(folders.begin(), includers_path.parent_path());
    for (const std::string& folder : folders) {
      std::error_code absent;
      const fs::path path = fs::absolute(fs::path(folder) / word, absent);
      if (fs::file_size(path, absent) > kLargestHeader) continue;
      const std::string text = ReadWhole(path).value_or("");
      if (text.find('\0') != std::string::npos) continue;
      const bool is_beside = folder == includers_path.parent_path();
      return Adopt(path, text, is_beside ? includer.parent_path() / word : fs::path(word), includer);
    }
    return {};
  }

  std::string Adopt(const fs::path& path, const std::string& text, fs::path name, const fs::path& includer) {
    std::error_code absent;
    const std::string identity = path.is_absolute() ? fs::canonical(path, absent) : path;
    name = name.lexically_normal();
    if (!names_.contains(identity) && names_.size() < kMostKeptFiles) {
      const bool is_free =
          name.is_relative() && *name.begin() != ".." && name != "kernel.cl" && !files.contains(name);
      const std::string own =
          is_free ? name.string() : std::to_string(names_.size()) + "-" + name.filename().string();
      files[names_[identity] = own] = "";
      const std::string blob = StoreText(KeepForDirectives(text, own, path));
      files[own] = blob;
    }
    const auto kept = names_.find(identity);
    return kept == names_.end() || kept->second == name
               ? ""
               : fs::path(kept->second).lexically_relative(includer.parent_path() / ".").string();
  }

  std::vector<std::string> folders_;
  const std::map<std::string, std::string>& given_;
  std::map<std::string, std::string> names_;  // By the file's identity.
};

}  // namespace

Json GatherSource(const std::string& source, const std::string& options,
                  const std::map<std::string, std::string>& headers) {
  std::string kept = options;
  std::vector<std::string> folders = TakeIncludeFolders(kept);
  folders.emplace_back(".");
  HeaderKeeper keeper(folders, headers);
  const bool includes = source.find("include") != std::string::npos;
  const std::string blob = StoreText(includes ? keeper.KeepForDirectives(source, {}, {}) : source);
  if (includes) kept = keeper.KeepForWords(kept, {}, {});
  return {{"source", blob}, {"includes", keeper.files}, {"options", kept}};
}

}  // namespace kcheck::capture
