#include "harness/starting/scalar_names.h"

#include <algorithm>
#include <array>
#include <cctype>

#include "core/text.h"

namespace kcheck {
namespace {

using Meaning = ScalarMeaning::Kind;

// The first row with a word of the name counts. A word that ends in '*' need only start the name's.
constexpr auto kIntegerWords = std::to_array<std::pair<Meaning, std::string_view>>({
    {Meaning::kOffset, "off offs* ofs past pad* shift start begin base origin"},
    {Meaning::kFlag, "is use has do with flag* trans* conj* mode axis"},
    {Meaning::kRowBytes, "step pitch"},
    {Meaning::kStep, "inc incx incy"},
    {Meaning::kRowLength, "ld lda ldb ldc ldx ldy stride*"},
    {Meaning::kCount, "batch* group* dilat* kernel ksize kw kh radius repeat* r s d"},
});

constexpr auto kRealWords = std::to_array<std::pair<double, std::string_view>>({
    {1e-5, "eps*"},
    {10000, "base"},
    {0, "bias min low* offs* shift"},
});

// "srcOffset2" and "src_offset2" both give "src" and "offset".
std::vector<std::string> WordsOfName(const std::string& name) {
  std::string spaced;
  for (size_t i = 0; i < name.size(); ++i) {
    const auto letter = static_cast<unsigned char>(name[i]);
    if (i > 0 && std::isupper(letter) != 0 && std::islower(name[i - 1] & 0xff) != 0) spaced += ' ';
    spaced += std::isalpha(letter) != 0 ? name[i] : ' ';
  }
  return SplitWords(Lowercase(spaced));
}

bool NameHasAny(const std::string& name, std::string_view patterns) {
  for (const std::string& word : WordsOfName(name)) {
    for (const std::string& pattern : SplitWords(patterns)) {
      // One letter means something only before a digit, as ggml's r2 does; `d` alone is a size.
      if (pattern.size() == 1 && (name.size() != 2 || std::isdigit(name[1] & 0xff) == 0)) continue;
      if (pattern.ends_with('*') ? word.starts_with(pattern.substr(0, pattern.size() - 1)) : word == pattern)
        return true;
    }
  }
  return false;
}

}  // namespace

ScalarMeaning MeaningOfInteger(const std::string& name) {
  const bool of_tensor = (name.starts_with("ne") || name.starts_with("nb")) &&
                         (name.size() == 3 || name.size() == 4) &&
                         name.find_first_not_of("0123456789", 2) == std::string::npos;
  if (of_tensor) {
    return {name[1] == 'e' ? Meaning::kExtent : Meaning::kByteStride, name.size() == 4 ? name[2] - '0' : -1,
            name.back() - '0'};
  }
  for (const auto& [kind, patterns] : kIntegerWords) {
    if (NameHasAny(name, patterns)) return {kind};
  }
  return {};
}

double PlainReal(const std::string& name) {
  for (const auto& [value, patterns] : kRealWords) {
    if (NameHasAny(name, patterns)) return value;
  }
  return 1;
}

}  // namespace kcheck
