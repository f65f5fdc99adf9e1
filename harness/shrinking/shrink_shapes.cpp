// Shrinks the problem of a kernel that goes wrong as it runs. A dump has its sizes worked out and no
// reference to ask again, so that takes the case that it came from; without that, only the launch and the
// output can shrink.
#include <fmt/core.h>

#include <bit>
#include <set>

#include "core/text.h"
#include "harness/shrinking/shrink_steps.h"
#include "reports/results_file.h"

namespace kcheck {
namespace {

int64_t ElementsOf(const Candidate& candidate) {
  int64_t count = 0;
  for (const Buffer& buffer : candidate.variant.job.buffers) count += buffer.type.count();
  return count;
}

// The result that a dump belongs to, where it still lies in its run's folder.
std::optional<Result> FindOrigin(const Path& dump) {
  const Path folder = std::filesystem::canonical(dump);
  const Path run = folder.parent_path().parent_path();
  std::error_code ignored;
  if (!std::filesystem::exists(run / "results.json", ignored)) return std::nullopt;
  for (Result& result : ReadResults(run / "results.json").results) {
    if (result.dump.empty() || run / result.dump != folder) continue;
    if (!std::filesystem::exists(result.case_file, ignored))
      result.case_file = run.parent_path() / result.case_file;
    return result;
  }
  return std::nullopt;
}

class ParamSearch {
 public:
  ParamSearch(Result origin, const Candidate& dumped, const ShrinkContext& context)
      : origin_(std::move(origin)),
        dumped_(dumped),
        context_(context),
        settings_(origin_.knobs.begin(), origin_.knobs.end()),
        reduce_(!context.trial.target.abilities().runs_full_size) {}

  std::optional<std::string> Run(Candidate& into) {
    std::optional<Candidate> stated = Load(settings_, reduce_);
    // The case may have changed since, or the dump's kernel been edited.
    if (!stated || !dumped_.variant.job.source.ends_with(stated->variant.job.source)) return std::nullopt;
    best_ = *stated;
    const Test& test = stated->planned->test;
    Accept(settings_, true);
    for (bool shrunk = true; shrunk;) {
      shrunk = false;
      for (const std::string& name : SizeParams(test)) {
        while (Halve(name)) shrunk = true;
      }
    }
    if (ElementsOf(best_) == ElementsOf(*stated)) return std::nullopt;
    std::string change = fmt::format("the buffers went from {} to {} elements",
                                     WithCommas(ElementsOf(*stated)), WithCommas(ElementsOf(best_)));
    for (const auto& [name, value] : test.space.params) {
      if (settings_.contains(name))
        change += fmt::format(", {} from {} to {}", name, ToString(value), ToString(settings_[name]));
    }
    into = std::move(best_);
    return change + (HasFix()
                         ? "; its fix still cures it"
                         : "; with no fix to compare with, check that the kernel is meant for these sizes");
  }

 private:
  static std::set<std::string> SizeParams(const Test& test) {
    std::set<std::string> names;
    for (const BufferSpec& buffer : test.buffers) {
      for (const Expression& size : buffer.shape) {
        for (const std::string& name : size.Names()) {
          if (test.space.params.contains(name)) names.insert(name);
        }
      }
    }
    return names;
  }

  std::optional<Candidate> Load(const Bindings& settings, bool reduce) const {
    try {
      return LoadCandidate(origin_.case_file, origin_.test, settings, reduce);
    } catch (const InputError&) {
      return std::nullopt;  // These sizes do not work out.
    }
  }

  bool HasFix() const { return origin_.diagnosis && !origin_.diagnosis->fixes.empty(); }

  // A kernel that was never meant for a small size goes wrong there too. That the fix still works tells the
  // two apart.
  bool FixStillCures(Bindings settings, bool reduce) const {
    if (!origin_.diagnosis || origin_.diagnosis->fixes.empty()) return true;
    for (const auto& [name, value] : origin_.diagnosis->fixes[0].changes) settings[name] = value;
    std::optional<Candidate> fixed = Load(settings, reduce);
    if (fixed) context_.Try(*fixed);
    return fixed && fixed->attempt.verdict.succeeded();
  }

  bool Accept(const Bindings& settings, bool reduce) {
    std::optional<Candidate> smaller = Load(settings, reduce);
    if (Clock::now() > context_.deadline || !smaller || ElementsOf(*smaller) >= ElementsOf(best_))
      return false;
    context_.Try(*smaller);
    if (!FailsAlike(*smaller, dumped_) || !FixStillCures(settings, reduce)) return false;
    best_ = std::move(*smaller);
    settings_ = settings;
    reduce_ = reduce;
    return true;
  }

  // To about half, with the same remainder by every smaller power of two: a ragged edge stays ragged, and a
  // whole one whole.
  bool Halve(const std::string& name) {
    const auto* size = std::get_if<int64_t>(&best_.variant.bindings.at(name));
    if (size == nullptr || *size < 2) return false;
    const auto step = static_cast<int64_t>(std::bit_floor(static_cast<uint64_t>(*size / 2)));
    Bindings settings = settings_;
    settings[name] = step + *size % step;
    return Accept(settings, reduce_);
  }

  Result origin_;
  const Candidate& dumped_;
  const ShrinkContext& context_;
  Bindings settings_;
  bool reduce_;
  Candidate best_;
};

// The job with half the work-groups along `axis`, and each output cut to the same share of its start.
std::optional<Job> FirstHalf(Job job, size_t axis) {
  Launch& launch = job.launches[0];
  const int64_t group = launch.local.empty() ? 1 : launch.local[axis];
  const int64_t whole = launch.global[axis] / group;
  if (whole < 2) return std::nullopt;
  launch.global[axis] = whole / 2 * group;
  for (size_t i = 0; i < job.buffers.size(); ++i) {
    TensorType& type = job.buffers[i].type;
    if (job.buffers[i].role != Role::kOut) continue;
    if (job.buffers[i].image || type.count() % whole != 0) return std::nullopt;
    type.shape = {type.count() / whole * (whole / 2)};
    if (Accepted& range = job.rounds[0].accepted[i]) {
      range = {MakeBlob(range.low->substr(0, type.bytes())), MakeBlob(range.high->substr(0, type.bytes()))};
    }
  }
  return job;
}

// A kernel may compute something else on a smaller grid. So each element must be bit for bit what the whole
// launch gave, or else an `inout` buffer's input, which then becomes its right value.
bool KeepsItsValues(Job& smaller, const Outputs& now, const Outputs& whole) {
  if (now.size() != whole.size()) return false;
  for (size_t i = 0; i < whole.size(); ++i) {
    if (!whole[i] || (now[i] && whole[i]->starts_with(*now[i]))) continue;
    const Blob& input = smaller.rounds[0].fills[i].data;
    Accepted& range = smaller.rounds[0].accepted[i];
    if (!now[i] || !input || !range || smaller.buffers[i].role != Role::kInout) return false;
    std::string low = *range.low, high = *range.high;
    const size_t size = SizeOf(smaller.buffers[i].type.element);
    for (size_t at = 0; at < low.size(); at += size) {
      if (now[i]->compare(at, size, *whole[i], at, size) == 0) continue;
      if (now[i]->compare(at, size, *input, at, size) != 0) return false;
      input->copy(&low[at], size, at);
      input->copy(&high[at], size, at);
    }
    range = {MakeBlob(std::move(low)), MakeBlob(std::move(high))};
  }
  return true;
}

std::optional<std::string> ShrinkLaunch(Candidate& candidate, const ShrinkContext& context) {
  Attempt& attempt = candidate.attempt;
  if (attempt.job.launches.size() != 1 || attempt.verdict.cause != Cause::kWrongResult) return std::nullopt;
  const Target& target = context.trial.target;
  const RunOptions options{.wants_outputs = true, .build_timeout = context.settings.build_timeout};
  attempt.job.rounds = {attempt.job.rounds[attempt.outcome.round]};
  attempt.outcome.round = 0;
  const Outputs first = target.Run(attempt.job, options, context.trial.sessions).outputs;
  const Shape before = attempt.job.launches[0].global;
  for (size_t axis = before.size(); axis-- > 0;) {
    while (Clock::now() < context.deadline) {
      std::optional<Job> half = FirstHalf(attempt.job, axis);
      if (!half || !KeepsItsValues(*half, target.Run(*half, options, context.trial.sessions).outputs, first))
        break;
      Outcome outcome = target.Run(*half, options, context.trial.sessions);
      Verdict verdict = target.Judge(*half, outcome, nullptr);
      if (verdict.signature != attempt.verdict.signature) break;
      verdict.numerics = attempt.verdict.numerics;
      attempt = {std::move(verdict), std::move(*half), std::move(outcome), attempt.compared};
    }
  }
  const Shape& after = attempt.job.launches[0].global;
  if (after == before) return std::nullopt;
  return fmt::format("the global size went from {} to {}", ToString(before), ToString(after));
}

}  // namespace

std::optional<std::string> ShrinkShapes(Candidate& candidate, const ShrinkContext& context) {
  if (std::optional<Result> origin = FindOrigin(context.settings.dump)) {
    const Candidate dumped = candidate;
    if (auto change = ParamSearch(std::move(*origin), dumped, context).Run(candidate)) return change;
  }
  return ShrinkLaunch(candidate, context);
}

}  // namespace kcheck
