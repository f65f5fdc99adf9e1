#include "core/varied_rounding.h"

#include <array>

#include "core/text.h"

namespace kcheck {
namespace {

constexpr std::string_view kVaryOption = "-kcheck-vary-rounding=";
constexpr auto kRoundingSwitches = std::to_array<std::pair<std::string_view, bool VariedRounding::*>>({
    {"relaxed", &VariedRounding::relaxed},
    {"flushes", &VariedRounding::flushes},
    {"truncates", &VariedRounding::truncates},
    {"half-flushes", &VariedRounding::half_flushes},
    {"half-truncates", &VariedRounding::half_truncates},
});

}  // namespace

std::string ToOption(const VariedRounding& rounding) {
  std::string option = std::string(kVaryOption).append(Name(rounding.narrowest));
  for (const auto& [word, field] : kRoundingSwitches) {
    if (rounding.*field) option.append(",").append(word);
  }
  return option;
}

std::optional<VariedRounding> VariedRoundingOf(std::string_view option) {
  if (!option.starts_with(kVaryOption)) return std::nullopt;
  VariedRounding rounding;
  for (const std::string& given : SplitWords(ReplaceAll(option.substr(kVaryOption.size()), ",", " "))) {
    rounding.narrowest = FromName<ElementType>(given).value_or(rounding.narrowest);
    for (const auto& [word, field] : kRoundingSwitches) rounding.*field |= given == word;
  }
  return rounding;
}

}  // namespace kcheck
