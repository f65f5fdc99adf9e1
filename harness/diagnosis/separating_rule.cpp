// Tries rules from the plainest on: one knob, one box of values, arithmetic on a few knobs, several boxes.
#include "harness/diagnosis/separating_rule.h"

#include <fmt/core.h>

#include <algorithm>
#include <functional>
#include <map>
#include <optional>
#include <set>

#include "core/text.h"

namespace kcheck {
namespace {

constexpr size_t kMostBoxesInRule = 4;
constexpr size_t kMostFactorsInRule = 3;
constexpr int64_t kLargestFactor = int64_t{1} << 20;  // So that a product of three cannot overflow.

std::string RuleLiteral(const Value& value) {
  std::string text = ToString(value);
  if (std::holds_alternative<int64_t>(value)) return text;
  return Contains(text, "'") ? '"' + text + '"' : "'" + text + "'";
}

class RuleFinder {
 public:
  using Variants = std::vector<const KnobValues*>;

  RuleFinder(const Variants& kept, const Variants& dropped) : kept_(kept), dropped_(dropped) {
    for (size_t knob = 0; knob < kept[0]->size(); ++knob) {
      std::set<Value>& values = values_.emplace_back(ValuesIn(kept, knob));
      values.merge(ValuesIn(dropped, knob));
      const bool small_numbers = std::all_of(values.begin(), values.end(), [](const Value& value) {
        const auto* number = std::get_if<int64_t>(&value);
        return number != nullptr && *number >= 0 && *number <= kLargestFactor;
      });
      if (small_numbers && values.size() > 1) numeric_.push_back(knob);
    }
  }

  std::string Find() const {
    for (size_t knob = 0; knob < values_.size(); ++knob) {
      const Box box = {{knob, ValuesIn(dropped_, knob)}};
      if (!HoldsKept(box)) return Outside(box);
    }
    const std::vector<Box> boxes = Cover();
    if (boxes.size() == 1) return Outside(boxes[0]);
    if (auto rule = Arithmetic()) return *rule;
    std::vector<std::string> parts;
    parts.reserve(boxes.size());
    for (const Box& box : boxes) parts.push_back(box.size() > 1 ? "(" + Outside(box) + ")" : Outside(box));
    return Join(parts, " && ");
  }

 private:
  using Box = std::map<size_t, std::set<Value>>;  // By knob; a knob that is left out may have any value.
  using Measure = std::function<int64_t(const KnobValues&)>;

  static std::set<Value> ValuesIn(const Variants& variants, size_t knob) {
    std::set<Value> values;
    for (const KnobValues* variant : variants) values.insert((*variant)[knob].second);
    return values;
  }

  static bool Holds(const Box& box, const KnobValues& variant) {
    return std::all_of(box.begin(), box.end(),
                       [&](const auto& side) { return side.second.contains(variant[side.first].second); });
  }

  static int64_t Number(const KnobValues& variant, size_t knob) {
    return std::get<int64_t>(variant[knob].second);
  }

  const std::string& NameOf(size_t knob) const { return (*kept_[0])[knob].first; }

  bool HoldsKept(const Box& box) const {
    return std::any_of(kept_.begin(), kept_.end(), [&](const KnobValues* kept) { return Holds(box, *kept); });
  }

  // Frees each knob that can be freed, then lets the others take every value that only failures have there.
  Box Grow(const KnobValues& seed) const {
    Box box;
    for (size_t knob = 0; knob < seed.size(); ++knob) box[knob] = {seed[knob].second};
    for (size_t knob = 0; knob < seed.size(); ++knob) {
      auto side = box.extract(knob);
      if (HoldsKept(box)) box.insert(std::move(side));
    }
    for (auto& [knob, side] : box) {
      Box others = box;
      others.erase(knob);
      side = ValuesIn(dropped_, knob);
      for (const KnobValues* kept : kept_) {
        if (Holds(others, *kept)) side.erase((*kept)[knob].second);
      }
    }
    return box;
  }

  // Empty where it takes too many boxes.
  std::vector<Box> Cover() const {
    std::vector<Box> boxes;
    for (const KnobValues* variant : dropped_) {
      if (std::any_of(boxes.begin(), boxes.end(), [&](const Box& box) { return Holds(box, *variant); }))
        continue;
      if (boxes.size() == kMostBoxesInRule) return {};
      // The same knobs may have both passed and failed, in merged runs.
      if (!Holds(boxes.emplace_back(Grow(*variant)), *variant)) return {};
    }
    return boxes;
  }

  std::string Outside(size_t knob, const std::set<Value>& side) const {
    const std::set<Value>& all = values_[knob];
    std::vector<Value> rest;
    std::set_difference(all.begin(), all.end(), side.begin(), side.end(), std::back_inserter(rest));
    const auto compare = [&](std::string_view sign, const Value& value) {
      return fmt::format("{} {} {}", NameOf(knob), sign, RuleLiteral(value));
    };
    if (rest.size() == 1) return compare("==", rest[0]);
    if (std::holds_alternative<int64_t>(*all.rbegin())) {
      if (rest.back() < *side.begin()) return compare("<=", rest.back());
      if (rest.front() > *side.rbegin()) return compare(">=", rest.front());
      if (side.upper_bound(rest.front()) == side.upper_bound(rest.back())) {
        return compare(">=", rest.front()) + " && " + compare("<=", rest.back());
      }
    }
    std::vector<std::string> parts;
    parts.reserve(side.size());
    for (const Value& value : side) parts.push_back(compare("!=", value));
    return Join(parts, " && ");
  }

  std::string Outside(const Box& box) const {
    std::vector<std::string> parts;
    for (const auto& [knob, side] : box) {
      const std::string part = Outside(knob, side);
      parts.push_back(box.size() > 1 && Contains(part, " && ") ? "(" + part + ")" : part);
    }
    return Join(parts, " || ");
  }

  // The bound, where every kept variant measures less than every dropped one.
  std::optional<int64_t> Bound(const Measure& measure) const {
    int64_t least_dropped = INT64_MAX;
    for (const KnobValues* variant : dropped_) least_dropped = std::min(least_dropped, measure(*variant));
    int64_t most_kept = INT64_MIN;
    for (const KnobValues* variant : kept_) {
      most_kept = std::max(most_kept, measure(*variant));
      if (most_kept >= least_dropped) return std::nullopt;
    }
    return most_kept;
  }

  // A bound on the product or the sum of `terms` and `more` knobs that follow them.
  std::optional<std::string> Combined(std::vector<size_t> terms, size_t more) const {
    if (more > 0) {
      terms.push_back(0);
      for (const size_t knob : numeric_) {
        if (terms.size() > 1 && knob <= terms[terms.size() - 2]) continue;
        terms.back() = knob;
        if (auto rule = Combined(terms, more - 1)) return rule;
      }
      return std::nullopt;
    }
    for (const bool product : {true, false}) {
      const auto bound = Bound([&](const KnobValues& variant) {
        int64_t total = product ? 1 : 0;
        for (const size_t knob : terms)
          total = product ? total * Number(variant, knob) : total + Number(variant, knob);
        return total;
      });
      if (!bound) continue;
      std::vector<std::string> names;
      names.reserve(terms.size());
      for (const size_t knob : terms) names.push_back(NameOf(knob));
      return fmt::format("{} <= {}", Join(names, product ? " * " : " + "), *bound);
    }
    return std::nullopt;
  }

  std::optional<std::string> Related(size_t a, size_t b, bool by_division) const {
    if (by_division && values_[b].contains(int64_t{0})) return std::nullopt;
    const auto broken = [&](const KnobValues& variant) {
      return by_division ? Number(variant, a) % Number(variant, b) != 0
                         : Number(variant, a) > Number(variant, b);
    };
    if (!Bound(broken)) return std::nullopt;
    return NameOf(a) + (by_division ? " % " + NameOf(b) + " == 0" : " <= " + NameOf(b));
  }

  std::optional<std::string> Arithmetic() const {
    for (const bool by_division : {false, true}) {
      for (const size_t a : numeric_) {
        for (const size_t b : numeric_) {
          if (auto rule = Related(a, b, by_division)) return rule;
        }
      }
    }
    for (size_t terms = 2; terms <= kMostFactorsInRule; ++terms) {
      if (auto rule = Combined({}, terms)) return rule;
    }
    return std::nullopt;
  }

  const Variants& kept_;
  const Variants& dropped_;
  std::vector<std::set<Value>> values_;  // By knob; numbers sort before names.
  std::vector<size_t> numeric_;
};

}  // namespace

std::string SeparatingRule(const std::vector<const KnobValues*>& kept,
                           const std::vector<const KnobValues*>& dropped) {
  if (kept.empty() || dropped.empty()) return "";
  const auto fits = [&](const KnobValues* variant) {
    return std::equal(variant->begin(), variant->end(), kept[0]->begin(), kept[0]->end(),
                      [](const auto& knob, const auto& first) {
                        // An expression has no way to write a name that holds both kinds of quote.
                        const auto* name = std::get_if<std::string>(&knob.second);
                        return knob.first == first.first &&
                               (name == nullptr || !Contains(*name, "'") || !Contains(*name, "\""));
                      });
  };
  if (!std::all_of(kept.begin(), kept.end(), fits) || !std::all_of(dropped.begin(), dropped.end(), fits))
    return "";
  return RuleFinder(kept, dropped).Find();
}

}  // namespace kcheck
