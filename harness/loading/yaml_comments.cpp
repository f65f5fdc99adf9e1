#include "harness/loading/yaml_comments.h"

#include <fmt/core.h>

#include <set>

#include "core/text.h"

namespace kcheck {
namespace {

constexpr std::string_view kHashMark = "#\xEE\x80\x80";  // With a character of private use.

struct Comment {
  int line;
  std::string text;
  bool alone;  // On its line.
};

void FindMarks(const std::string& text, std::set<size_t>& marks) {
  for (size_t at = text.find(kHashMark); at != std::string::npos; at = text.find(kHashMark, at + 1))
    marks.insert(std::strtoull(text.c_str() + at + kHashMark.size(), nullptr, 10));
}

void FindMarks(const Yaml& value, std::set<size_t>& marks) {
  if (value.IsScalar()) FindMarks(value.Text(), marks);
  for (const Yaml& item : value.IsList() ? value.Items() : std::vector<Yaml>()) FindMarks(item, marks);
  for (const Yaml::Entry& entry : value.IsMap() ? value.Entries() : std::vector<Yaml::Entry>()) {
    FindMarks(entry.key, marks);
    FindMarks(entry.value, marks);
  }
}

// The parser tells of no comments. So each # is numbered, and those that turn up in no value start one.
std::vector<Comment> CommentsIn(const std::string& text) {
  std::string marked;
  for (size_t at = 0; at < text.size(); ++at)
    marked += text[at] == '#' ? fmt::format("{}{}.", kHashMark, at) : std::string(1, text[at]);
  std::set<size_t> in_values;
  FindMarks(Yaml::Parse(marked, ""), in_values);

  std::vector<Comment> comments;
  int number = 0;
  for (const std::string_view line : SplitLines(text)) {
    ++number;
    size_t at = line.find('#');
    while (at != std::string_view::npos && in_values.contains(line.data() + at - text.data()))
      at = line.find('#', at + 1);
    if (at == std::string_view::npos) continue;
    const bool alone = Trim(line.substr(0, at)).empty();
    comments.push_back({number, std::string(alone ? line : line.substr(at)), alone});
  }
  return comments;
}

}  // namespace

std::string WithCommentsOf(const std::string& before, const std::string& after,
                           const std::function<Landmarks(const Yaml&)>& landmarks_of) {
  const Landmarks old = landmarks_of(Yaml::Parse(before, ""));
  std::map<std::string, int> new_lines;
  for (const auto& [line, name] : landmarks_of(Yaml::Parse(after, ""))) new_lines[name] = line;
  Landmarks kept = old;
  std::erase_if(kept, [&](const auto& landmark) { return !new_lines.contains(landmark.second); });

  constexpr int kEnd = 0;
  std::map<int, std::string> above, beside;
  for (const Comment& comment : CommentsIn(before)) {
    const auto next = old.upper_bound(comment.line);
    if (next == old.begin()) {
      above[1] += comment.text + "\n";
    } else if (comment.alone) {
      const auto next_kept = kept.upper_bound(comment.line);
      above[next_kept != kept.end() ? new_lines.at(next_kept->second) : kEnd] += comment.text + "\n";
    } else if (const auto own = new_lines.find(std::prev(next)->second); own != new_lines.end()) {
      beside[own->second] += "  " + comment.text;
    }
  }
  std::string text;
  int number = 0;
  for (const std::string_view line : SplitLines(after)) {
    ++number;
    text += fmt::format("{}{}{}\n", above[number], line, beside[number]);
  }
  return text + above[kEnd];
}

}  // namespace kcheck
