// Builds a Yaml tree from yaml-cpp's events. Its own tree would hide repeated keys and ignore merge keys.
#include <fmt/core.h>
#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/exceptions.h>
#include <yaml-cpp/parser.h>

#include <algorithm>
#include <map>
#include <nlohmann/json.hpp>
#include <sstream>

#include "core/text.h"
#include "harness/loading/yaml_node.h"

namespace kcheck {
namespace {

using YamlNode = Yaml::Node;
using YamlKind = Yaml::Node::Kind;
using YamlNodes = std::vector<std::shared_ptr<const YamlNode>>;

bool IsUtf8(const std::string& text) {
  if (std::all_of(text.begin(), text.end(), [](unsigned char c) { return c < 128; })) return true;
  try {
    return !nlohmann::json(text).dump().empty();
  } catch (const nlohmann::json::type_error&) {
    return false;
  }
}

ptrdiff_t OpenParentheses(std::string_view text) {
  return std::count(text.begin(), text.end(), '(') - std::count(text.begin(), text.end(), ')');
}

// Inside [...] or {...}, YAML cuts min(A, B) at its comma. The pieces are joined again where plain scalars
// close the parentheses. In a map (`stride` 2), the later pieces arrive as keys with no value.
YamlNodes RejoinCalls(const YamlNodes& nodes, size_t stride) {
  constexpr size_t kMostPieces = 64;
  YamlNodes joined;
  for (size_t i = 0; i < nodes.size(); ++i) {
    joined.push_back(nodes[i]);
    if (i % stride != stride - 1 || !nodes[i]->plain || OpenParentheses(nodes[i]->text) <= 0) continue;
    YamlNode call = *nodes[i];
    for (size_t next = i + 1; next < std::min(nodes.size(), i + kMostPieces); next += stride) {
      if (!nodes[next]->plain || (stride == 2 && nodes[next + 1]->kind != YamlKind::kNull)) break;
      call.text += ", " + nodes[next]->text;
      if (OpenParentheses(call.text) > 0) continue;
      joined.back() = std::make_shared<YamlNode>(std::move(call));
      i = next + stride - 1;
      break;
    }
  }
  return joined;
}

// [1,024] is two numbers to YAML, and one to whoever typed it.
bool IsThousandsGroup(const YamlNode& before, const YamlNode& item) {
  const auto digits = [](const YamlNode& node) {
    return node.plain && node.text.find_first_not_of("0123456789") == std::string::npos;
  };
  return digits(before) && digits(item) && item.text.size() == 3 && item.text[0] == '0' &&
         item.position == before.position + std::ssize(before.text) + 1;
}

// yaml-cpp queues every token of a line before it reports one, so the builder would see this too late.
void RefuseEndlessBrackets(std::string_view text, const std::string& file_name) {
  constexpr int kFarPastAnyUse = 10'000;
  int open = 0, line = 1;
  for (const char c : text) {
    line += c == '\n' ? 1 : 0;
    open = std::max(0, open + (c == '[' || c == '{' ? 1 : c == ']' || c == '}' ? -1 : 0));
    if (open > kFarPastAnyUse) {
      throw InputError({file_name, line}, fmt::format("nesting is over {} deep", kMaxYamlDepth));
    }
  }
}

std::string SyntaxAdvice(std::string_view line) {
  if (Contains(line.substr(0, line.find_first_not_of(" \t")), "\t")) {
    return "this line is indented with a tab; YAML needs spaces";
  }
  if (Contains(line, "\xC2\xA0")) return "this line has a no-break space; YAML needs plain spaces";
  if (line.starts_with("```")) return "this line is a Markdown fence; remove it and the one that closes it";
  if (line.starts_with("<<<<<<<") || line.starts_with("=======")) return "this line marks a merge conflict";
  return {};
}

}  // namespace

class YamlBuilder : public YAML::EventHandler {
 public:
  explicit YamlBuilder(const std::string& file_name) : file_(std::make_shared<std::string>(file_name)) {}

  Yaml Build(const std::string& text) {
    // yaml-cpp lets the end of the file close a quote, but not the end of a document.
    const bool wide = Contains(text.substr(0, 4), {"\0", 1});
    std::istringstream stream(wide ? text : text + (text.ends_with('\n') ? "...\n" : "\n...\n"));
    try {
      YAML::Parser parser(stream);
      // After a stray comma, yaml-cpp reports empty documents for ever.
      for (int documents = 0; parser.HandleNextDocument(*this); ++documents) {
        if (documents == 8) Fail(line_, "not valid YAML: stray ',' or '---'");
      }
    } catch (const YAML::Exception& error) {
      ExplainSyntax(text, error);
    }
    return {root_ ? root_ : std::make_shared<YamlNode>(YamlNode{.file = file_, .line = 1}), ""};
  }

  void OnDocumentStart(const YAML::Mark& /*mark*/) override { anchors_.clear(); }
  void OnDocumentEnd() override {}

  void OnNull(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    YamlNode node = Begin(YamlKind::kNull, mark);
    // An empty value is marked at whatever follows it.
    if (!open_.empty() && open_.back().node.kind == YamlKind::kMap &&
        open_.back().node.items.size() % 2 == 1) {
      node.line = open_.back().node.items.back()->line;
    }
    Finish(std::move(node), anchor);
  }

  void OnAlias(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    line_ = mark.line + 1;
    const auto found = anchors_.find(anchor);
    if (found == anchors_.end()) Fail(line_, "an alias stands inside its own anchor");
    Count(found->second->values, found->second->text_bytes, found->second->depth);
    Attach(found->second);
  }

  void OnScalar(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                const std::string& value) override {
    YamlNode node = Begin(YamlKind::kScalar, mark);
    RefuseTag(tag);
    if (!IsUtf8(value)) Fail(line_, "this text is not UTF-8; save the file as UTF-8");
    node.plain = tag == "?";
    node.text = value;
    node.text_bytes = std::ssize(value);
    Count(0, node.text_bytes, 0);
    Finish(std::move(node), anchor);
  }

  void OnSequenceStart(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                       YAML::EmitterStyle::value style) override {
    open_.push_back({Begin(YamlKind::kList, mark), anchor, style == YAML::EmitterStyle::Flow});
    RefuseTag(tag);
  }

  void OnMapStart(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                  YAML::EmitterStyle::value style) override {
    open_.push_back({Begin(YamlKind::kMap, mark), anchor, style == YAML::EmitterStyle::Flow});
    RefuseTag(tag);
  }

  void OnSequenceEnd() override { Close(); }
  void OnMapEnd() override { Close(); }

 private:
  struct Open {
    YamlNode node;  // A map's keys and values alternate in `items` until it closes.
    YAML::anchor_t anchor;
    bool flow;
  };

  [[noreturn]] void Fail(int line, const std::string& message) const {
    throw InputError({*file_, line}, Printable(message));
  }

  [[noreturn]] void ExplainSyntax(std::string_view text, const YAML::Exception& error) const {
    const std::vector<std::string_view> lines = SplitLines(text);
    const int last = static_cast<int>(lines.size());
    const auto line_text = [&](int line) { return line >= 1 && line <= last ? lines[line - 1] : ""; };
    const int line = std::min(error.mark.line + 1, last);
    for (const int near : {line, line - 1, line + 1}) {
      if (const std::string advice = SyntaxAdvice(line_text(near)); !advice.empty()) Fail(near, advice);
    }
    if (error.msg == YAML::ErrorMsg::DOC_IN_SCALAR)
      Fail(line_, "a quote on or after this line is never closed");
    if (error.msg.starts_with(YAML::ErrorMsg::INVALID_ESCAPE)) {
      Fail(line, "a backslash in \"...\" starts an escape; use '...' instead");
    }
    if (Contains(line_text(line), ": !") || Contains(line_text(line), "- !")) {
      Fail(line, "text that starts with '!' needs quotes");
    }
    if (!open_.empty() && open_.back().flow) {
      const bool list = open_.back().node.kind == YamlKind::kList;
      if (Contains(line_text(line), "${") || Contains(line_text(line), "?")) {
        Fail(line, "inside [...] or {...}, text with '${' or '?' needs quotes");
      }
      Fail(open_.back().node.line,
           fmt::format("the '{}' on this line is not closed, or a comma is missing", list ? '[' : '{'));
    }
    const bool layout = error.msg == YAML::ErrorMsg::MAP_VALUE || error.msg == YAML::ErrorMsg::END_OF_MAP ||
                        error.msg == YAML::ErrorMsg::END_OF_SEQ;
    Fail(line, fmt::format("not valid YAML: {}{}", error.msg,
                           layout ? "; check the indentation, and quote any text that holds ': '" : ""));
  }

  // A tag would be dropped in silence, and with it the '!' of a rule such as !FAST || N < 4.
  void RefuseTag(const std::string& tag) const {
    if (tag.empty() || tag == "?" || tag == "!" || tag.starts_with("tag:yaml.org,2002:")) return;
    Fail(line_, fmt::format("YAML reads '{:.40}' as a tag; put text that starts with '!' in quotes", tag));
  }

  void Count(int64_t values, int64_t text_bytes, int depth) {
    if (std::ssize(open_) + depth > kMaxYamlDepth) {
      Fail(line_, fmt::format("nesting is over {} deep", kMaxYamlDepth));
    }
    values_ += values;
    text_bytes_ += text_bytes;
    if (values_ > kMaxYamlValues || text_bytes_ > kMaxYamlTextBytes) {
      Fail(line_,
           fmt::format("with its aliases expanded, the file is over the limit of {} values or {} bytes",
                       WithCommas(kMaxYamlValues), WithCommas(kMaxYamlTextBytes)));
    }
  }

  YamlNode Begin(YamlKind kind, const YAML::Mark& mark) {
    line_ = mark.line + 1;
    if (root_ && kind != YamlKind::kNull) Fail(line_, "a second YAML document starts here; a file holds one");
    Count(1, 0, 0);
    return {.kind = kind, .file = file_, .line = line_, .position = mark.pos};
  }

  void Finish(YamlNode node, YAML::anchor_t anchor) {
    auto finished = std::make_shared<const YamlNode>(std::move(node));
    if (anchor != YAML::NullAnchor) anchors_[anchor] = finished;
    Attach(std::move(finished));
  }

  void Attach(std::shared_ptr<const YamlNode> child) {
    if (open_.empty()) {
      if (child->kind != YamlKind::kNull) root_ = std::move(child);
      return;
    }
    YamlNode& parent = open_.back().node;
    if (!parent.items.empty() && open_.back().flow && IsThousandsGroup(*parent.items.back(), *child)) {
      Fail(line_, fmt::format("YAML reads {0},{1} as two values; write {0}{1}", parent.items.back()->text,
                              child->text));
    }
    parent.values += child->values;
    parent.text_bytes += child->text_bytes;
    parent.depth = std::max(parent.depth, child->depth + 1);
    parent.items.push_back(std::move(child));
  }

  void Close() {
    Open closed = std::move(open_.back());
    open_.pop_back();
    YamlNode& node = closed.node;
    const bool map = node.kind == YamlKind::kMap;
    if (closed.flow) node.items = RejoinCalls(node.items, map ? 2 : 1);
    if (map) node.entries = PairUp(std::exchange(node.items, {}));
    Finish(std::move(node), closed.anchor);
  }

  std::vector<Yaml::Entry> PairUp(const YamlNodes& nodes) const {
    std::vector<Yaml::Entry> entries;
    std::map<std::string, int> lines;
    std::vector<Yaml> merged;
    for (size_t i = 0; i + 1 < nodes.size(); i += 2) {
      const YamlNode& key = *nodes[i];
      if (key.kind != YamlKind::kScalar) Fail(key.line, "a key must be a word");
      if (const auto [first, fresh] = lines.emplace(key.text, key.line); !fresh) {
        Fail(key.line, fmt::format("repeated key '{:.80}'; it is also on line {}", key.text, first->second));
      }
      if (key.plain && Contains(key.text, ":") && nodes[i + 1]->kind == YamlKind::kNull) {
        Fail(key.line, fmt::format("'{:.80}' needs a space after its ':'", key.text));
      }
      const Yaml value(nodes[i + 1], key.text);
      if (key.plain && key.text == "<<") {
        merged = value.Items();
      } else {
        entries.push_back({key.text, {*file_, key.line}, value});
      }
    }
    for (const Yaml& source : merged) {
      for (const Yaml::Entry& entry : source.MapEntries()) {
        if (lines.emplace(entry.key, 0).second) entries.push_back(entry);
      }
    }
    return entries;
  }

  std::shared_ptr<const std::string> file_;
  std::shared_ptr<const YamlNode> root_;
  std::vector<Open> open_;
  std::map<YAML::anchor_t, std::shared_ptr<const YamlNode>> anchors_;
  int line_ = 1;
  int64_t values_ = 0;
  int64_t text_bytes_ = 0;
};

Yaml Yaml::Load(const Path& path) {
  return Parse(At({path.string(), 0}, [&] { return ReadFile(path, kMaxYamlBytes); }), path.string());
}

Yaml Yaml::Parse(const std::string& text, const std::string& file_name) {
  RefuseEndlessBrackets(text, file_name);
  // UTF-16, which yaml-cpp decodes, has other bytes between its CR and LF.
  if (text.find('\0') != std::string::npos) return YamlBuilder(file_name).Build(text);
  // yaml-cpp takes no lone CR for a line's end, so a comment would swallow the rest of the file.
  return YamlBuilder(file_name).Build(WithLineFeeds(text));
}

}  // namespace kcheck
