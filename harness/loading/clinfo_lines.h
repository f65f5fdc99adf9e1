// The lines of clinfo's forms, each as a profile's key and its value.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace kcheck {

struct ClinfoLine {
  std::string keys;  // One for each number in the value. Empty where the label is unknown.
  std::string value;
};

// clinfo's JSON in its --raw form. Text that is cut short still gives some.
std::string RawClinfoFromJson(std::string_view text);
// Without Markdown's marks, --raw's "[NV/0]" and runs of spaces.
std::string PlainClinfoLine(std::string_view line);
ClinfoLine SplitClinfoLine(const std::string& plain_line);

// The numbers that a value starts with: "256x256x64", "[1024, 1024, 64]", "16 / 4", "32768 (32KiB)".
std::vector<int64_t> LeadingNumbers(std::string_view value);
// The number that a query gives where clinfo prints a word: "Yes", "Read/Write", "CL_GLOBAL".
std::optional<int64_t> NumberOfClinfoWord(std::string_view key, std::string_view value);

}  // namespace kcheck
