// Apart from text.cpp, since it needs the JSON library's heavy header.
#include <algorithm>
#include <nlohmann/json.hpp>

#include "core/text.h"

namespace kcheck {

std::string ValidUtf8(std::string_view text) {
  using nlohmann::json;
  if (std::ranges::all_of(text, [](unsigned char byte) { return byte < 0x80; })) return std::string(text);
  return json::parse(json(text).dump(-1, ' ', false, json::error_handler_t::replace));
}

}  // namespace kcheck
