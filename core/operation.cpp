#include "core/operation.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/error.h"
#include "core/text.h"

namespace kcheck {
namespace {

InputError BadAttribute(const Operation& operation, std::string_view key, std::string_view wanted) {
  return InputError(fmt::format("{}: the attribute '{}' must be {}", operation.name, key, wanted));
}

}  // namespace

std::vector<int64_t> Operation::Integers(std::string_view key) const {
  const auto found = attributes.find(key);
  if (found == attributes.end()) return {};
  if (const auto* integers = std::get_if<std::vector<int64_t>>(&found->second)) return *integers;
  throw BadAttribute(*this, key, "whole numbers");
}

std::vector<double> Operation::Reals(std::string_view key) const {
  const auto found = attributes.find(key);
  if (found == attributes.end()) return {};
  if (const auto* reals = std::get_if<std::vector<double>>(&found->second)) return *reals;
  if (std::holds_alternative<std::string>(found->second)) throw BadAttribute(*this, key, "numbers");
  const std::vector<int64_t> integers = Integers(key);
  return {integers.begin(), integers.end()};
}

std::vector<int64_t> Operation::Integers(std::string_view key, size_t count, int64_t fallback) const {
  std::vector<int64_t> integers = Has(key) ? Integers(key) : std::vector<int64_t>{fallback};
  if (integers.size() == 1) integers.resize(count, int64_t{integers[0]});
  if (integers.size() != count) {
    throw BadAttribute(*this, key,
                       count == 1 ? "one whole number" : fmt::format("1 or {} whole numbers", count));
  }
  return integers;
}

int64_t Operation::Integer(std::string_view key, int64_t fallback) const {
  return Integers(key, 1, fallback)[0];
}

double Operation::Real(std::string_view key, double fallback) const {
  if (!Has(key)) return fallback;
  const std::vector<double> reals = Reals(key);
  if (reals.size() != 1) throw BadAttribute(*this, key, "one number");
  return reals[0];
}

std::string Operation::Text(std::string_view key, std::string_view fallback) const {
  const auto found = attributes.find(key);
  if (found == attributes.end()) return std::string(fallback);
  if (const auto* text = std::get_if<std::string>(&found->second)) return *text;
  throw BadAttribute(*this, key, "a word");
}

void Operation::AllowOnly(const std::vector<std::string>& keys) const {
  for (const auto& [key, value] : attributes) {
    if (std::find(keys.begin(), keys.end(), key) == keys.end()) {
      throw InputError(name + ": " + UnknownName("attribute", key, keys));
    }
  }
}

void Operation::RequireInputs(size_t least, size_t most) const {
  if (inputs.size() >= least && inputs.size() <= most) return;
  throw InputError(fmt::format("{} takes {} {}, not {}", name,
                               least == most           ? "exactly"
                               : inputs.size() < least ? "at least"
                                                       : "at most",
                               Counted(static_cast<int64_t>(inputs.size() < least ? least : most), "input"),
                               inputs.size()));
}

}  // namespace kcheck
