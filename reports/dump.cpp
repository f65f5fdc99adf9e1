#include "reports/dump.h"

#include <fmt/core.h>
#include <pwd.h>
#include <unistd.h>

#include <array>
#include <cctype>

#include "core/npy.h"
#include "core/text.h"
#include "reports/dump_parts.h"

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

// "/home/ann/a/b.cl:3" becomes "b.cl:3". "a / b", "x/y" and comments stay.
std::string WithoutFolders(std::string_view text) {
  std::string kept;
  for (size_t at = 0; at < text.size();) {
    const bool after_option = at >= 2 && text[at - 2] == '-';
    const bool starts_word =
        at == 0 || after_option || !(IsNameLetter(text[at - 1]) || Contains(")].*", text.substr(at - 1, 1)));
    if (text[at] == '/' && starts_word && at + 1 < text.size() &&
        (IsNameLetter(text[at + 1]) || text[at + 1] == '.')) {
      at = text.rfind('/', text.find_first_of(" \t\n\"':;,()<>[]", at)) + 1;
    } else {
      kept += text[at++];
    }
  }
  return kept;
}

// Someone may have edited an earlier dump's kernel to try a fix, and that must not be lost.
Path FreeFolder(const Dump& dump, const Path& out) {
  const Result& result = dump.result;
  const std::string identity =
      Join({result.case_file, result.test, result.device, ToString(result.knobs), dump.job.source}, "\n");
  const std::string name = fmt::format("dumps/{}-{:.10}", SafeFileName(result.test), Hash(identity));
  for (int number = 1;; ++number) {
    Path folder = number == 1 ? name : fmt::format("{}-{}", name, number);
    const Path kernel = out / folder / "kernel.cl";
    if (std::error_code ignored;
        !std::filesystem::exists(kernel, ignored) || ReadFile(kernel, kMaxTensorBytes) == dump.job.source) {
      return folder;
    }
  }
}

void WriteData(const Dump& dump, const Path& folder) {
  const Round& round = dump.job.rounds[0];
  for (size_t i = 0; i < dump.job.buffers.size(); ++i) {
    const TensorType& type = dump.job.buffers[i].type;
    const DataFiles files = DataFilesOf(dump, i);
    if (!files.input.empty()) WriteFile(folder / files.input, FormatNpy(Materialize(type, round.fills[i])));
    if (files.low.empty()) continue;
    WriteFile(folder / files.low, FormatNpy({type, round.accepted[i].low}));
    WriteFile(folder / files.high, FormatNpy({type, round.accepted[i].high}));
  }
}

}  // namespace

DataFiles DataFilesOf(const Dump& dump, size_t buffer) {
  const Round& round = dump.job.rounds[0];
  const std::string stem = fmt::format("data/{}-{}", buffer, SafeFileName(dump.job.buffers[buffer].name));
  DataFiles files;
  if (IsInput(dump.job.buffers[buffer].role) && round.fills[buffer].data) files.input = stem + ".npy";
  if (round.accepted[buffer]) files = {files.input, stem + ".low.npy", stem + ".high.npy"};
  return files;
}

std::string Anonymous(std::string_view text) {
  std::string cleaned(text);
  // A folder's name may hold blanks, which would end the path early.
  std::error_code ignored;
  const char* home = std::getenv("HOME");
  for (const std::string& folder :
       {std::filesystem::current_path(ignored).string(), std::string(home != nullptr ? home : "")}) {
    if (folder.size() > 1) cleaned = ReplaceAll(cleaned, fmt::format("{}/", folder), "/_/");
  }
  std::array<char, 256> host{};
  gethostname(host.data(), host.size() - 1);
  std::array<char, 4096> storage{};
  passwd entry{}, *user = nullptr;
  getpwuid_r(getuid(), &entry, storage.data(), storage.size(), &user);
  cleaned = WithoutWord(WithoutFolders(cleaned), host.data(), "HOST");
  return Printable(WithoutWord(cleaned, user != nullptr ? user->pw_name : "", "USER"));
}

std::string WriteDump(const Dump& dump, const Path& out) {
  const Path name = FreeFolder(dump, out), folder = out / name;
  WriteFile(folder / "REPORT.md", DumpReport(dump));
  if (dump.job.source.empty()) return name;
  WriteFile(folder / "kernel.cl", dump.job.source);
  WriteFile(folder / "case.yaml", DumpCase(dump));
  WriteFile(folder / "repro.c", DumpProgram(dump));
  WriteFile(folder / "device.yaml", dump.profile_yaml);
  WriteFile(folder / "build.log",
            Anonymous(dump.outcome.build_log.empty() ? dump.result.verdict.log : dump.outcome.build_log));
  WriteData(dump, folder);
  return name;
}

}  // namespace kcheck
