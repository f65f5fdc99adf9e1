// Enum names. An enum takes part by declaring `constexpr auto NamesOf(Enum)`, its names in order.
#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <string_view>

namespace kcheck {

template <typename... Texts>
constexpr auto NameTable(Texts... texts) {
  return std::array<std::string_view, sizeof...(texts)>{texts...};
}

template <typename Enum>
constexpr std::string_view Name(Enum value) {
  return NamesOf(value)[static_cast<size_t>(value)];
}

template <typename Enum>
constexpr std::optional<Enum> FromName(std::string_view name) {
  constexpr auto kNames = NamesOf(Enum{});
  for (size_t i = 0; i < kNames.size(); ++i) {
    if (kNames[i] == name) return static_cast<Enum>(i);
  }
  return std::nullopt;
}

}  // namespace kcheck
