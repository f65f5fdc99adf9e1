// Small text helpers for messages, file names and commands.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace kcheck {

std::string_view Trim(std::string_view text);
std::string Lowercase(std::string_view text);
// Without their LF or CRLF.
std::vector<std::string_view> SplitLines(std::string_view text);
std::vector<std::string> SplitWords(std::string_view text);
std::string Join(const std::vector<std::string>& parts, std::string_view separator);
std::string ReplaceAll(std::string_view text, std::string_view from, std::string_view to);
// CRLF and a lone CR become LF.
inline std::string WithLineFeeds(std::string_view text) {
  return ReplaceAll(ReplaceAll(text, "\r\n", "\n"), "\r", "\n");
}
bool Contains(std::string_view text, std::string_view part);
bool IsIdentifier(std::string_view text);

// 131136 gives "131,136".
std::string WithCommas(int64_t number);
// "512 bytes", "78.2 MiB"
std::string BytesInWords(uint64_t bytes);
// "1 test", "2 tests".
std::string Counted(int64_t count, std::string_view noun);
size_t EditDistance(std::string_view a, std::string_view b);
// "unknown key 'referense'; did you mean 'reference'?", or the choices where none is near.
std::string UnknownName(std::string_view kind, std::string_view name, const std::vector<std::string>& known);

// The start and the end of a long text.
std::string Excerpt(std::string_view text, size_t most_bytes);

// One word for a POSIX shell.
std::string ShellQuote(std::string_view text);
std::string ShellLine(const std::vector<std::string>& words);
// Letters, digits, '-' and '_' only; short and never empty.
std::string SafeFileName(std::string_view text);
// Control characters other than tab and newline become '?', so that a log cannot steer a terminal.
std::string Printable(std::string_view text);

// Bytes that are not UTF-8 become U+FFFD, as they do in JSON.
std::string ValidUtf8(std::string_view text);

// 32 hex digits that identify the bytes. Not for secrets.
std::string Hash(std::string_view bytes);
uint64_t HashNumber(std::string_view bytes);

}  // namespace kcheck
