// Typed access to a parsed YAML document.
#include "harness/loading/yaml.h"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <cerrno>
#include <cmath>
#include <cstdlib>

#include "core/expression.h"
#include "core/text.h"
#include "harness/loading/yaml_node.h"

namespace kcheck {

Yaml::Yaml(std::shared_ptr<const Node> node, std::string label)
    : node_(std::move(node)), label_(std::move(label)) {}

Location Yaml::where() const { return {*node_->file, node_->line}; }

void Yaml::Fail(const std::string& message) const { throw InputError(where(), Printable(message)); }

void Yaml::FailAsNot(std::string_view wanted) const {
  const std::string subject = label_.empty() ? "the file" : fmt::format("'{:.80}'", label_);
  if (IsNull()) Fail(fmt::format("{} must be {}, but is empty", subject, wanted));
  const std::string found = IsList()  ? "a list"
                            : IsMap() ? "a map"
                                      : fmt::format("'{:.80}'", ReplaceAll(node_->text, "\n", " "));
  Fail(fmt::format("{} must be {}, not {}", subject, wanted, found));
}

bool Yaml::IsNull() const { return node_->kind == Node::Kind::kNull; }
bool Yaml::IsScalar() const { return node_->kind == Node::Kind::kScalar; }
bool Yaml::IsList() const { return node_->kind == Node::Kind::kList; }
bool Yaml::IsMap() const { return node_->kind == Node::Kind::kMap; }
bool Yaml::IsPlain() const { return node_->plain; }

const std::string& Yaml::Text() const {
  if (!IsScalar()) FailAsNot("text");
  return node_->text;
}

std::optional<int64_t> Yaml::TryInteger() const {
  if (!IsScalar()) return std::nullopt;
  const Value value = ParseValue(Trim(node_->text));
  if (const auto* integer = std::get_if<int64_t>(&value)) return *integer;
  const auto real = TryReal();
  if (!real || *real != std::floor(*real) || std::fabs(*real) > 0x1p53) return std::nullopt;
  return static_cast<int64_t>(*real);
}

int64_t Yaml::Integer() const {
  if (const auto integer = TryInteger()) return *integer;
  FailAsNot("a whole number");
}

std::optional<double> Yaml::TryReal() const {
  if (!IsScalar()) return std::nullopt;
  std::string text = Lowercase(Trim(node_->text));
  if (const Value value = ParseValue(text); std::holds_alternative<int64_t>(value)) {
    return static_cast<double>(std::get<int64_t>(value));
  }
  if (text.starts_with('_')) return std::nullopt;
  text = ReplaceAll(ReplaceAll(ReplaceAll(text, "_", ""), ".inf", "inf"), ".nan", "nan");
  char* end = nullptr;
  errno = 0;
  const double real = std::strtod(text.c_str(), &end);
  const std::string_view suffix = std::string_view(text).substr(end - text.c_str());
  if (end == text.c_str() || (errno == ERANGE && std::isinf(real))) return std::nullopt;
  if (!suffix.empty() && (suffix != "f" || !std::isfinite(real))) return std::nullopt;
  return real;
}

double Yaml::Real() const {
  if (const auto real = TryReal()) return *real;
  FailAsNot("a number");
}

std::optional<bool> Yaml::TryBoolean() const {
  const std::string word = Lowercase(Trim(node_->text));
  if (word == "true" || word == "yes" || word == "on" || word == "1") return true;
  if (word == "false" || word == "no" || word == "off" || word == "0") return false;
  return std::nullopt;
}

bool Yaml::Boolean() const {
  if (const auto boolean = TryBoolean()) return *boolean;
  FailAsNot("true or false");
}

size_t Yaml::OneOf(std::string_view kind, const std::vector<std::string>& names) const {
  const auto folded = [](std::string_view name) { return ReplaceAll(Lowercase(Trim(name)), "-", "_"); };
  const std::string wanted = folded(Text());
  for (size_t i = 0; i < names.size(); ++i) {
    if (folded(names[i]) == wanted) return i;
  }
  Fail(UnknownName(kind, Text(), names));
}

std::vector<Yaml> Yaml::Items() const {
  if (IsNull()) return {};
  if (!IsList()) return {*this};
  std::vector<Yaml> items;
  items.reserve(node_->items.size());
  for (const auto& item : node_->items) {
    items.push_back(Yaml(item, fmt::format("{}[{}]", label_, items.size())));
  }
  return items;
}

std::vector<std::string> Yaml::Texts() const {
  std::vector<std::string> texts;
  for (const Yaml& item : Items()) texts.push_back(item.Text());
  return texts;
}

const std::vector<Yaml::Entry>& Yaml::MapEntries() const {
  if (!IsMap() && !IsNull()) FailAsNot("a map of 'key: value' pairs");
  return node_->entries;
}

std::vector<Yaml::Entry> Yaml::Entries() const { return MapEntries(); }

bool Yaml::Has(std::string_view key) const { return Find(key).has_value(); }

std::optional<Yaml> Yaml::Find(std::string_view key) const {
  for (const Entry& entry : MapEntries()) {
    if (entry.key == key) return entry.value;
  }
  return std::nullopt;
}

Yaml Yaml::Get(std::string_view key) const {
  if (auto value = Find(key)) return std::move(*value);
  Fail(fmt::format("'{}' is missing", key));
}

void Yaml::AllowKeys(const std::vector<std::string>& keys) const {
  for (const Entry& entry : MapEntries()) {
    if (entry.key.starts_with("x-") || std::find(keys.begin(), keys.end(), entry.key) != keys.end()) continue;
    throw InputError(entry.where, UnknownName("key", entry.key, keys));
  }
}

Yaml Yaml::Inheriting(const std::vector<Entry>& defaults) const {
  auto merged = std::make_shared<Node>(*node_);
  merged->kind = Node::Kind::kMap;
  for (const Entry& entry : defaults) {
    if (!Has(entry.key)) merged->entries.push_back(entry);
  }
  return {std::move(merged), label_};
}

std::string QuoteYaml(std::string_view text) {
  std::string quoted = "\"";
  for (const char c : text) {
    if (c == '"' || c == '\\') quoted += '\\';
    const bool control = std::iscntrl(static_cast<unsigned char>(c)) != 0;
    quoted += control ? fmt::format("\\x{:02x}", static_cast<int>(c)) : std::string(1, c);
  }
  return quoted + '"';
}

}  // namespace kcheck
