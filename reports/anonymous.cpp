#include "reports/anonymous.h"

#include <fmt/core.h>
#include <pwd.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <map>

#include "core/build_options.h"
#include "core/source_tokens.h"
#include "core/text.h"

namespace kcheck {
namespace {

bool IsNameLetter(char c) { return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_'; }

std::string WithoutWord(std::string text, const std::string& word, std::string_view substitute) {
  for (size_t at = 0; !word.empty() && (at = text.find(word, at)) != std::string::npos;) {
    const bool whole = (at == 0 || !IsNameLetter(text[at - 1])) && !IsNameLetter(text[at + word.size()]);
    if (whole) text.replace(at, word.size(), substitute);
    at += whole ? substitute.size() : word.size();
  }
  return text;
}

bool StartsPath(std::string_view text) {
  return text.size() > 1 && text[0] == '/' &&
         (IsNameLetter(text[1]) || text[1] == '.' || (text[1] & 0x80) != 0);
}

// The length of the folders that a path at the start of `text` has. A blank ends a path, unless the path is
// in quotes or this machine has such a folder.
size_t FoldersLength(std::string_view text, char before) {
  const std::string_view line = text.substr(0, text.find('\n'));
  const size_t quote = before == '"' || before == '\'' ? line.find(before) : std::string_view::npos;
  size_t length =
      line.rfind('/', quote != std::string_view::npos ? quote : line.find_first_of(" \t\"':;,()<>[]")) + 1;
  for (size_t slash = line.find('/', length); slash != std::string_view::npos;
       slash = line.find('/', slash + 1)) {
    if (std::error_code ignored; !std::filesystem::is_directory(line.substr(0, slash), ignored)) break;
    length = slash + 1;
  }
  // Below that, the folders need not exist any more.
  return line.rfind('/', line.find_first_of(" \t\"':;,()<>[]", length)) + 1;
}

// "/home/ann/a/b.cl:3" becomes "b.cl:3". "a / b", "x/y" and comments stay.
std::string WithoutFolders(std::string_view text) {
  std::string kept;
  for (size_t at = 0; at < text.size();) {
    const char before = at == 0 ? ' ' : text[at - 1];
    const bool after_option = at >= 2 && text[at - 2] == '-';
    const bool starts_word = after_option || !(IsNameLetter(before) || Contains(")].*", {&before, 1}));
    if (starts_word && StartsPath(text.substr(at))) {
      at += FoldersLength(text.substr(at), before);
    } else {
      kept += text[at++];
    }
  }
  return kept;
}

// Each absolute path that the job was given, and its last part.
class KnownPaths {
 public:
  // `value` is a macro's or an option's whole value, so blanks do not end a path in it.
  void Note(std::string_view value) {
    const size_t start = value.find_first_not_of("\\\"'<");
    if (start == std::string_view::npos || !StartsPath(value.substr(start))) return;
    std::string_view path = value.substr(start, value.find_first_of("\\\"'>", start) - start);
    while (path.ends_with('/')) path.remove_suffix(1);
    // `/2` is the end of a division.
    if (path.rfind('/') > 0) short_forms_.emplace(path, path.substr(path.rfind('/') + 1));
  }

  void Shorten(std::string& text) const {
    // From the longest, since one path may start another.
    for (auto known = short_forms_.rbegin(); known != short_forms_.rend(); ++known)
      text = ReplaceAll(text, known->first, known->second);
  }

 private:
  std::map<std::string, std::string> short_forms_;
};

KnownPaths PathsGivenTo(const Dump& dump) {
  KnownPaths paths;
  for (const std::string& option : OptionsAsWritten(dump.job.options)) {
    for (size_t at = 0; at < option.size(); ++at) {
      if (at == 0 || (at == 2 && option[0] == '-') || Contains("=,", option.substr(at - 1, 1)))
        paths.Note(option.substr(at));
    }
  }
  for (const auto& knob : dump.result.knobs) paths.Note(ToString(knob.second));
  for (const SourceToken& token : Tokenize(dump.job.source)) {
    if (!token.is_directive()) continue;
    const std::vector<SourceToken> parts = token.Parts();
    for (size_t i = 1; i < parts.size(); ++i) {
      const bool starts_value = i == (parts[0].text == "define" ? 2U : 1U);
      if (starts_value || parts[i].text.starts_with('"'))
        paths.Note({parts[i].text.data(), token.text.data() + token.text.size()});
    }
  }
  return paths;
}

}  // namespace

Dump WithoutPaths(Dump dump) {
  const KnownPaths paths = PathsGivenTo(dump);
  Verdict& verdict = dump.result.verdict;
  for (std::string* text : {&dump.job.source, &dump.job.options, &dump.result.test, &verdict.message,
                            &verdict.log, &dump.outcome.build_log}) {
    paths.Shorten(*text);
  }
  for (std::string& detail : verdict.details) paths.Shorten(detail);
  verdict.device_memory.reset();
  verdict.magnitudes = {};
  for (Finding& finding : verdict.findings) {
    const std::string message = MessageOf(finding);
    const auto shorten = [&](StackFrame& frame) {
      frame.file = Path(frame.file).filename();
      frame.module = Path(frame.module).filename();
      paths.Shorten(frame.text);
    };
    ForEachFrame(finding, shorten);
    ForEachHostFrame(finding, shorten);
    finding.host.process.clear();
    verdict.message = ReplaceAll(verdict.message, message, MessageOf(finding));
  }
  for (auto& knob : dump.result.knobs) {
    if (auto* text = std::get_if<std::string>(&knob.second)) paths.Shorten(*text);
  }
  return dump;
}

std::string Anonymous(std::string_view text) {
  std::array<char, 256> host{};
  gethostname(host.data(), host.size() - 1);
  std::array<char, 4096> storage{};
  passwd entry{}, *user = nullptr;
  getpwuid_r(getuid(), &entry, storage.data(), storage.size(), &user);
  const std::string cleaned = WithoutWord(WithoutFolders(text), host.data(), "HOST");
  return Printable(WithoutWord(cleaned, user != nullptr ? user->pw_name : "", "USER"));
}

}  // namespace kcheck
