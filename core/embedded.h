// Text files that the build puts into the program (kcheck_embed in cmake/targets.cmake).
#pragma once

#include <span>
#include <stdexcept>
#include <string>
#include <string_view>

namespace kcheck {

struct EmbeddedFile {
  std::string_view name;
  std::string_view text;
};
using EmbeddedFiles = std::span<const EmbeddedFile>;

inline std::string_view EmbeddedText(EmbeddedFiles files, std::string_view name) {
  for (const EmbeddedFile& file : files) {
    if (file.name == name) return file.text;
  }
  throw std::logic_error("no embedded file is named " + std::string(name));
}

}  // namespace kcheck
