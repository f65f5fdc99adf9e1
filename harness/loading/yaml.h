// A strict YAML reader for every file that users write. Each fault is an InputError that starts with
// file:line. Anchors and merge keys are resolved; a repeated key is an error.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/error.h"
#include "core/files.h"
#include "core/names.h"

namespace kcheck {

inline constexpr int64_t kMaxYamlBytes = int64_t{16} << 20;
inline constexpr int kMaxYamlDepth = 64;
// These two count an alias as a copy of what it stands for.
inline constexpr int64_t kMaxYamlValues = 4'000'000;
inline constexpr int64_t kMaxYamlTextBytes = int64_t{256} << 20;

// One value of a document. Copies are cheap. A getter throws where the value is of another kind.
class Yaml {
 public:
  struct Entry;
  struct Node;

  // An empty file gives a null value.
  static Yaml Load(const Path& path);
  static Yaml Parse(const std::string& text, const std::string& file_name);

  Location where() const;
  [[noreturn]] void Fail(const std::string& message) const;
  // "'timeout' must be <wanted>, not 'soon'".
  [[noreturn]] void FailAsNot(std::string_view wanted) const;

  bool IsNull() const;
  bool IsScalar() const;
  bool IsList() const;
  bool IsMap() const;
  // A scalar with neither quotes nor a | or > before it.
  bool IsPlain() const;

  const std::string& Text() const;
  // Also 0x10, 1_000, 1e3 and 256.0.
  int64_t Integer() const;
  std::optional<int64_t> TryInteger() const;
  // Also 1.5f, 0x1p-3, .inf and .nan.
  double Real() const;
  std::optional<double> TryReal() const;
  // true, yes, on or 1, and their opposites, in any letter case.
  bool Boolean() const;
  std::optional<bool> TryBoolean() const;
  // An index into `names`. Letter case does not matter, nor '-' against '_'. `kind` is for the message.
  size_t OneOf(std::string_view kind, const std::vector<std::string>& names) const;
  template <typename Enum>
  Enum Choice(std::string_view kind) const {
    constexpr auto kNames = NamesOf(Enum{});
    return static_cast<Enum>(OneOf(kind, {kNames.begin(), kNames.end()}));
  }

  // A list's items. Null has none, and any other value stands for a list of one.
  std::vector<Yaml> Items() const;
  std::vector<std::string> Texts() const;

  // A map's entries in the file's order, merged ones last. Null has none.
  std::vector<Entry> Entries() const;
  bool Has(std::string_view key) const;
  std::optional<Yaml> Find(std::string_view key) const;
  // Throws where the key is missing.
  Yaml Get(std::string_view key) const;
  // Throws for any other key, naming the nearest. Keys that start with "x-" are free, to hold anchors.
  void AllowKeys(const std::vector<std::string>& keys) const;
  // This map, with the entries of `defaults` whose keys it lacks.
  Yaml Inheriting(const std::vector<Entry>& defaults) const;

 private:
  friend class YamlBuilder;
  Yaml(std::shared_ptr<const Node> node, std::string label);
  const std::vector<Entry>& MapEntries() const;

  std::shared_ptr<const Node> node_;
  std::string label_;  // The key that it was reached by, for messages.
};

struct Yaml::Entry {
  std::string key;
  Location where;  // The key's.
  Yaml value;
};

// A double-quoted YAML scalar that reads back as `text`.
std::string QuoteYaml(std::string_view text);

}  // namespace kcheck
