// Shrinks a source that does not build. A try on a driver takes a fresh worker and many times as long as
// clang's front end, so clang is asked first, and the device only about what clang cannot rule out.
#include <fmt/core.h>

#include <algorithm>

#include "core/source_tokens.h"
#include "core/text.h"
#include "devices/compilers/clang.h"
#include "harness/shrinking/shrink_steps.h"
#include "harness/shrinking/source_reducer.h"

namespace kcheck {
namespace {

// Whether `whole` has all the tokens of `part`, in their order.
bool IsPartOf(std::string_view part, std::string_view whole) {
  const std::vector<SourceToken> wanted = Tokenize(part);
  size_t found = 0;
  for (const SourceToken& token : Tokenize(whole)) {
    if (found < wanted.size() && token.text == wanted[found].text) ++found;
  }
  return found == wanted.size();
}

class SourceSearch {
 public:
  SourceSearch(Candidate failing, const ShrinkContext& context)
      : best_(std::move(failing)), context_(context) {}

  Candidate Run() {
    Reduce(source());
    // Macros and conditions that are still needed may not be once they are expanded.
    if (Contains(source(), "#") && !OutOfTime()) {
      const std::string expanded = Clang(source(), {"-E", "-P", "-cl-no-stdinc"}).output;
      if (FailsOnDevice(expanded)) Reduce(expanded);
    }
    return std::move(best_);
  }

  bool OutOfTime() const { return Clock::now() > context_.deadline; }

 private:
  std::string source() const { return best_.variant.job.source; }

  void Reduce(const std::string& start) {
    const auto stops = [&] { return OutOfTime(); };
    const auto on_device = [&](const std::string& text) { return FailsOnDevice(text); };
    const std::optional<std::string> error = FirstError(start);
    const auto as_clang_saw = [&](const std::string& text) { return FirstError(text) == error; };
    if (!error) {
      // The fault is the device's own. A source that stays valid is also the better one to report.
      ReduceSource(
          start, [&](const std::string& text) { return as_clang_saw(text) && on_device(text); }, stops);
      return;
    }
    std::vector<std::string> steps = {start};
    const auto noted = [&](const std::string& text) {
      if (as_clang_saw(text)) steps.push_back(text);
      return steps.back() == text;
    };
    if (on_device(ReduceSource(start, noted, stops))) return;
    // At some step the two compilers parted ways. From the one before it, only the device is asked.
    const auto parted = std::partition_point(steps.begin() + 1, steps.end(), [&](const std::string& text) {
      return !OutOfTime() && on_device(text);
    });
    ReduceSource(*std::prev(parted), on_device, stops);
  }

  Finished Clang(const std::string& text, std::vector<std::string> options) const {
    options.insert(options.end(), {"-target", "spir64"});
    return RunClang({.source = text, .options = best_.variant.job.options}, {}, Features::kAll, options);
  }

  // Without its place. Nothing where the source is valid.
  std::optional<std::string> FirstError(const std::string& text) const {
    const Finished done = Clang(text, {"-fsyntax-only", "-ferror-limit=1"});
    if (done.exit.ok()) return std::nullopt;
    const size_t start = done.errors.find("error: ");
    if (done.exit.signal != 0 || start == std::string::npos) return Describe(done.exit);
    return done.errors.substr(start, done.errors.find('\n', start) - start);
  }

  // Keeps the smallest that does.
  bool FailsOnDevice(const std::string& text) {
    // A part of what built is likely to build too, and is not worth a try.
    const auto holds_it = [&](const std::string& whole) { return IsPartOf(text, whole); };
    if (std::ranges::any_of(built_, holds_it)) return false;
    Candidate tried = best_;
    tried.variant.job.source = text;
    context_.Try(tried);
    if (tried.attempt.verdict.survived()) built_.push_back(text);
    if (!FailsAlike(tried, best_)) return false;
    if (text.size() < best_.variant.job.source.size()) best_ = std::move(tried);
    return true;
  }

  Candidate best_;
  const ShrinkContext& context_;
  std::vector<std::string> built_;
};

}  // namespace

std::optional<std::string> ShrinkSource(Candidate& candidate, const ShrinkContext& context) {
  const Verdict& failure = candidate.attempt.verdict;
  Candidate start = BuildOnly(candidate);
  context.Try(start);
  if (!FailsAlike(start, candidate)) {
    if (FactsOf(failure.cause.value()).stage == CauseFacts::Stage::kResources) {
      throw InputError(
          fmt::format("a {} failure at the launch has nothing to shrink; its REPORT.md says what would fit",
                      Name(failure.cause.value_or(Cause::kOutOfResources))));
    }
    // Some drivers compile at the launch. A kernel that loses its loop's end must not hold up the search.
    start = candidate;
    start.attempt.job.timeout = start.variant.job.timeout = std::min(start.variant.job.timeout, 5.0);
  }

  const int64_t before = std::ssize(start.variant.job.source);
  SourceSearch search(std::move(start), context);
  Candidate best = search.Run();
  if (std::ssize(best.variant.job.source) >= before) return std::nullopt;
  candidate = std::move(best);
  return fmt::format("the source went from {} to {} bytes{}", WithCommas(before),
                     WithCommas(std::ssize(candidate.variant.job.source)),
                     search.OutOfTime() ? " before the time budget ran out" : "");
}

}  // namespace kcheck
