#include "harness/planning/options.h"

#include <algorithm>

#include "core/build_options.h"
#include "core/text.h"
#include "harness/planning/whole_source.h"

namespace kcheck {
namespace {

// In -DNAME=${VALUE} the value is a macro's, and one word. Anywhere else it is text, such as a folder.
std::string Filled(const std::string& word, const Bindings& bindings) {
  if (!Contains(word, "${") || !word.starts_with("-D") || Contains(word, "\""))
    return Substitute(word, bindings);
  Bindings macros = AsMacros(bindings);
  for (auto& [name, value] : macros) {
    if (value != bindings.at(name)) value = ReplaceAll(ToString(value), " ", "");
  }
  return Substitute(word, macros);
}

}  // namespace

std::string OptionsFor(const Test& test, const Bindings& bindings) {
  std::vector<std::string> words = OptionsAsWritten(test.options);
  for (std::string& word : words) word = At(test.where, [&] { return Filled(word, bindings); });
  return Join(words, " ");
}

std::string ReferenceOptions(const Test& test, const Bindings& bindings, const Bindings& visible) {
  std::vector<std::string> kept;
  for (const std::string& written : OptionsAsWritten(test.options)) {
    const auto is_hidden = [&](const auto& binding) {
      return !visible.contains(binding.first) && Contains(written, "${" + binding.first + "}");
    };
    if (std::ranges::any_of(bindings, is_hidden)) continue;
    for (std::string& word : OptionsAsWritten(Filled(written, bindings))) {
      if (word.starts_with("-D") || word.starts_with("-U") || word.starts_with("-I") ||
          word.starts_with("-cl-std") || word == "-cl-single-precision-constant") {
        kept.push_back(std::move(word));
      }
    }
  }
  return Join(kept, " ");
}

}  // namespace kcheck
