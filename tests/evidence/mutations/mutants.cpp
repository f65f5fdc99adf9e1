// Seeded faults in generated jobs, as rewrites of one line of source or of one launch.
#include "tests/evidence/mutations/mutants.h"

#include <fmt/core.h>

#include <functional>
#include <regex>
#include <set>

#include "core/text.h"

namespace kcheck::testing {
namespace {

struct Rewrite {
  Rewrite(Fault kind, const char* from, const char* to) : fault(kind), pattern(from), replacement(to) {}

  Fault fault;
  std::regex pattern;
  std::string replacement;
};

constexpr std::string_view kNarrowing = R"(
static real narrow(real value) {
  ushort bits;
  vstore_half_rte((float)value, 0, (half*)&bits);
  return vload_half(0, (const half*)&bits);
}
#define NARROW_LANES(sum) for (int lane = 0; lane < VECTOR; ++lane) ((real*)&sum)[lane] = narrow(((real*)&sum)[lane])
)";

const std::vector<Rewrite>& Rewrites() {
  using enum Fault;
  static const std::vector<Rewrite> rewrites = {
      // One term of a whole sum: its first, or its last.
      {kDroppedTerm, R"(sums\[f\]\[t\] \+=)", "if (c != 0 || tap != TAPS / 2) $&"},
      {kDroppedTerm, R"(sums\[f\]\[t\] \+=)", "if (c != GROUP_CHANNELS - 1 || tap != TAPS - 1) $&"},
      {kDroppedTerm, R"(sums\[r\]\[t\] \+=)", "if (start + k != 0) $&"},
      {kDroppedTerm, R"(sums\[r\]\[t\] \+=)", "if (start + k != DEPTH - 1) $&"},
      {kDroppedTerm, R"(total = combine\(|total \+= |sum \+= X_LOAD|squares \+= deviation)",
       "if (k != 0) $&"},
      {kDroppedTerm, R"(total = combine\(|total \+= |sum \+= X_LOAD|squares \+= deviation)",
       "if (k != LENGTH - 1) $&"},
      {kDroppedTerm, R"(result = AVERAGE \? result|sum \+= X_AT)", "if (tap != 0) $&"},
      {kDroppedTerm, R"(squares \+= value)", "if (k != c) $&"},
      {kDroppedTerm, R"(sum \+= weight)", "if (corner != 0) $&"},
      {kDroppedTerm, R"(([+=]) BIAS_LOAD)", "$1 0 * BIAS_LOAD"},
      {kDroppedTerm, R"(([+-]) ([dmw]\[))", "$1 0 * $2"},

      {kOffByOne, R"((const int \w+ = )([^;]+);)", "$1($2) + 1;"},
      {kOffByOne, R"((const int \w+ = )([^;]+);)", "$1($2) - 1;"},
      {kOffByOne, R"(_(LOAD|STORE)\()", "$&1 + "},
      {kOffByOne, R"((for \(int \w+ = [^;]+; \w+) < )", "$1 <= "},

      // A loop that stops at its last whole step, a lost remainder, and no guard for the last work-items.
      {kMissingTail, R"((for \(int \w+ = [^;]+; \w+ < )([^;]+); (\w+) \+= ([^)]+)\))",
       "$1($2) / ($4) * ($4); $3 += $4)"},
      {kMissingTail, R"(for \(int lane = 0; first \+ lane < \d+;)", "for (int lane = 0; false;"},
      {kMissingTail, R"(min\((COLUMNS|ITEM_COLUMNS|TILE_Y), ([^)]+)\))", "($2 >= $1 ? $1 : 0)"},
      {kMissingTail, R"(min\((COLUMNS|ITEM_COLUMNS|TILE_Y), ([^)]+)\))", "$1"},
      {kMissingTail, R"(if \([^;]*>=[^;]*\) return;)", ";"},

      {kMissingBarrier, R"(barrier\(\w+\);)", ";"},

      {kNarrowAccumulator, R"((sums\[\w\]\[t\]) \+= [^;]+;)", "{ $& NARROW_LANES($1); }"},
      {kNarrowAccumulator, R"(\b(sum|total|squares) \+= ([^;]+);)", "$1 = narrow($1 + $2);"},
      {kNarrowAccumulator, R"(total = (combine\([^;]+);)", "total = narrow($1);"},
      {kNarrowAccumulator, R"(AVERAGE \? (result \+ value))", "AVERAGE ? narrow($1)"},
  };
  return rewrites;
}

// The numbers of the lines that hold code and that no #if leaves out.
std::vector<size_t> LiveLines(const std::vector<std::string>& lines) {
  Bindings macros;
  std::set<std::string> defined;
  std::vector<bool> taken;
  std::vector<size_t> live;
  for (size_t i = 0; i < lines.size(); ++i) {
    const std::vector<std::string> words = SplitWords(lines[i]);
    if (words.empty() || words[0] == "//") continue;
    if (words[0] == "#define" && words.size() == 3) macros[words[1]] = ParseValue(words[2]);
    if (words[0] == "#if") taken.push_back(Expression(lines[i].substr(4), {}).Evaluate(macros) != 0);
    if (words[0] == "#define") defined.insert(words.at(1));
    if (words[0] == "#ifdef" || words[0] == "#ifndef")
      taken.push_back(defined.contains(words.at(1)) == (words[0] == "#ifdef"));
    if (words[0] == "#else") taken.back() = !taken.back();
    if (words[0] == "#endif") taken.pop_back();
    if (words[0][0] != '#' && std::count(taken.begin(), taken.end(), false) == 0) live.push_back(i);
  }
  return live;
}

}  // namespace

std::optional<std::string> Mutate(Job& job, Fault fault, Random& random) {
  // Half is narrower only than float and double tensors.
  const auto is_wide = [](const Buffer& buffer) { return buffer.type.element >= ElementType::kFloat; };
  if (fault == Fault::kNarrowAccumulator && !is_wide(job.buffers[0])) return std::nullopt;
  const std::vector<std::string_view> views = SplitLines(job.source);
  std::vector<std::string> lines(views.begin(), views.end());
  const std::vector<size_t> live = LiveLines(lines);
  std::vector<std::function<std::string()>> changes;
  for (const Rewrite& rewrite : Rewrites()) {
    if (rewrite.fault != fault) continue;
    for (const size_t i : live) {
      const std::string& line = lines[i];
      for (std::sregex_iterator match(line.begin(), line.end(), rewrite.pattern), end; match != end;
           ++match) {
        const std::string changed =
            match->prefix().str() + match->format(rewrite.replacement) + match->suffix().str();
        // A later match's prefix starts at the match before it.
        const std::string whole = line.substr(0, match->prefix().first - line.begin()) + changed;
        changes.emplace_back([&lines, i, whole] { return std::string(Trim(lines[i] = whole)); });
      }
    }
  }
  for (Launch& launch : job.launches) {
    for (size_t axis = 0; fault == Fault::kMissingTail && axis < launch.global.size(); ++axis) {
      if (launch.global[axis] == launch.local[axis]) continue;
      changes.emplace_back([&launch, axis] {
        launch.global[axis] -= launch.local[axis];
        return fmt::format("{} lacks its last work-groups along axis {}", launch.kernel, axis);
      });
    }
  }
  if (changes.empty()) return std::nullopt;
  std::string description = random.Pick(changes)();
  if (fault == Fault::kNarrowAccumulator) lines[live.front()].insert(0, kNarrowing);
  job.source = Join(lines, "\n") + "\n";
  return description;
}

}  // namespace kcheck::testing
