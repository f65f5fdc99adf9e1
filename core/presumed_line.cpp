#include "core/presumed_line.h"

#include <charconv>

#include "core/text.h"

namespace kcheck {
namespace {

// Reads `#line 12 "file"` or `# 12 "file"`, whose file may be left out.
bool ReadLineDirective(std::string_view line, int& number, std::string_view& file) {
  if (!line.starts_with('#')) return false;
  line = Trim(line.substr(1));
  if (line.starts_with("line")) line = Trim(line.substr(4));
  if (std::from_chars(line.data(), line.data() + line.size(), number).ec != std::errc()) return false;
  const size_t open = line.find('"');
  if (open != std::string_view::npos) file = line.substr(open + 1, line.rfind('"') - open - 1);
  return true;
}

}  // namespace

std::map<int, std::string_view> PresumedLines(std::string_view source, std::string_view name,
                                              std::string_view file) {
  std::map<int, std::string_view> lines;
  int current = 1;
  for (const std::string_view line : SplitLines(source)) {
    if (ReadLineDirective(Trim(line), current, name)) continue;
    if (name.ends_with(file)) lines[current] = Trim(line);
    ++current;
  }
  return lines;
}

}  // namespace kcheck
