// The tree behind a Yaml value: yaml_parser.cpp builds it and yaml.cpp reads it.
#pragma once

#include "harness/loading/yaml.h"

namespace kcheck {

struct Yaml::Node {
  enum class Kind { kNull, kScalar, kList, kMap };

  Kind kind = Kind::kNull;
  std::shared_ptr<const std::string> file;
  int line = 0;
  int position = 0;
  bool plain = false;
  std::string text;
  std::vector<std::shared_ptr<const Node>> items;
  std::vector<Entry> entries;
  // With aliases expanded.
  int64_t values = 1;
  int64_t text_bytes = 0;
  int depth = 0;
};

}  // namespace kcheck
