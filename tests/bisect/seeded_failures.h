// Models of how kernels fail over a space of schedules, and the brute-force diagnosis of each.
#pragma once

#include <algorithm>
#include <functional>
#include <map>
#include <numeric>
#include <random>
#include <set>

#include "core/result.h"
#include "harness/diagnosis/bisect.h"

namespace kcheck {

using Behaviour = std::function<Verdict(const Schedule&)>;

struct SeededFailure {
  std::string kind;
  Space space;
  Schedule failing;
  Behaviour behaviour;
};

inline Verdict Passes() { return {.numerics = Numerics::kChecked}; }
inline Verdict Fails(Cause cause) { return {.status = Status::kFail, .cause = cause}; }

// `verdict`, unless the resource runs out first.
inline Verdict Needing(Cause resource, int64_t needed, int64_t limit, Verdict verdict = Passes()) {
  verdict.usage.push_back({resource, needed, limit});
  if (needed <= limit) return verdict;
  return {
      .status = Status::kFail, .cause = resource, .needed = needed, .limit = limit, .usage = verdict.usage};
}

// Knobs K0, K1, ... whose values are 1, 2, 4, ...
inline Space SpaceOfSizes(const std::vector<int>& sizes) {
  Space space;
  for (const int size : sizes) {
    Knob& knob = space.knobs.emplace_back(Knob{"K" + std::to_string(space.knobs.size())});
    for (int i = 0; i < size; ++i) knob.values.emplace_back(int64_t{1} << i);
  }
  return space;
}

inline void ForEachSchedule(const Space& space, const std::function<void(const Schedule&)>& visit) {
  Schedule schedule(space.knobs.size());
  for (size_t knob = 1; knob > 0;) {
    if (space.Allows(schedule)) visit(schedule);
    for (knob = schedule.size(); knob > 0; --knob) {
      if (++schedule[knob - 1] < std::ssize(space.knobs[knob - 1].values)) break;
      schedule[knob - 1] = 0;
    }
  }
}

inline std::set<std::string> FixesOf(const Diagnosis& diagnosis) {
  std::set<std::string> fixes;
  for (const Fix& fix : diagnosis.fixes) fixes.insert(ToString(fix.changes));
  return fixes;
}

inline Diagnosis BruteForce(const SeededFailure& failure) {
  std::map<std::vector<size_t>, std::pair<int, Schedule>> nearest;
  size_t fewest = failure.failing.size();
  ForEachSchedule(failure.space, [&](const Schedule& schedule) {
    if (!failure.behaviour(schedule).succeeded()) return;
    std::vector<size_t> changed;
    int steps = 0;
    for (size_t knob = 0; knob < schedule.size(); ++knob) {
      steps += std::abs(schedule[knob] - failure.failing[knob]);
      if (schedule[knob] != failure.failing[knob]) changed.push_back(knob);
    }
    auto& best = nearest.try_emplace(changed, steps, schedule).first->second;
    best = std::min(best, {steps, schedule});
    fewest = std::min(fewest, changed.size());
  });
  Diagnosis diagnosis;
  std::set<size_t> responsible;
  for (const auto& [changed, best] : nearest) {
    if (changed.size() != fewest) continue;
    const KnobValues values = failure.space.ValuesOf(best.second);
    diagnosis.fixes.emplace_back();
    for (const size_t knob : changed) diagnosis.fixes.back().changes.push_back(values[knob]);
    responsible.insert(changed.begin(), changed.end());
  }
  for (const size_t knob : responsible) diagnosis.responsible.push_back(failure.space.knobs[knob].name);
  return diagnosis;
}

inline bool BlamesOnly(const Diagnosis& diagnosis, const Diagnosis& truth) {
  return std::all_of(diagnosis.responsible.begin(), diagnosis.responsible.end(),
                     [&](const std::string& knob) {
                       return std::count(truth.responsible.begin(), truth.responsible.end(), knob) > 0;
                     });
}

inline Prober ProberOf(const Behaviour& behaviour) {
  return {.probe = [behaviour](const std::vector<Schedule>& batch) {
    std::vector<Verdict> verdicts(batch.size());
    std::transform(batch.begin(), batch.end(), verdicts.begin(), behaviour);
    return verdicts;
  }};
}

inline Diagnosis BisectSeeded(const SeededFailure& failure, const Prober& prober) {
  return Bisect(failure.space, failure.failing, failure.behaviour(failure.failing), prober);
}

class FailureMaker {
 public:
  explicit FailureMaker(unsigned seed) : random_(seed) {}

  int Between(int low, int high) { return low + static_cast<int>(random_() % (high - low + 1)); }

  // Four to six knobs of two to eight values; one space in four has a `where` rule.
  SeededFailure Make(bool figures, int fewest_variants, int most_variants) {
    while (true) {
      sizes_.resize(Between(4, 6));
      for (int& size : sizes_) size = Between(2, 8);
      const int variants = std::accumulate(sizes_.begin(), sizes_.end(), 1, std::multiplies<>());
      if (variants < fewest_variants || variants > most_variants) continue;
      SeededFailure failure{.space = SpaceOfSizes(sizes_)};
      if (Between(0, 3) == 0) {
        failure.space.where.emplace_back("K0 * K1 <= " + std::to_string(1 << Between(3, 8)), Location{});
      }
      for (const int size : sizes_) failure.failing.push_back(Between(0, size - 1));
      roles_.clear();
      for (int knob = 0; knob < std::ssize(sizes_); ++knob)
        roles_.insert(roles_.begin() + Between(0, knob), knob);
      std::tie(failure.kind, failure.behaviour) = figures ? WithFigures() : WithoutFigures();
      if (failure.space.Allows(failure.failing) && failure.behaviour(failure.failing).failed())
        return failure;
    }
  }

 private:
  using Model = std::pair<std::string, Behaviour>;
  using Rule = std::function<Verdict(int64_t, int64_t, int64_t, int64_t)>;

  // A rule over the values of four of the knobs, whichever they are.
  Model Over(const std::string& kind, const Rule& rule) const {
    return {kind, [rule, roles = roles_](const Schedule& schedule) {
              const auto value = [&](int role) { return int64_t{1} << schedule[roles[role]]; };
              return rule(value(0), value(1), value(2), value(3));
            }};
  }
  int64_t ValueOfRole(int role) { return int64_t{1} << Between(0, sizes_[roles_[role]] - 1); }

  Model WithFigures() {
    const int64_t unit = int64_t{4} << Between(4, 13);
    const int64_t fixed = Between(0, 3) == 0 ? Between(1, 40000) : 0;
    const auto local = [=](int64_t units, Verdict otherwise = Passes()) {
      return Needing(Cause::kLocalMemory, units * unit + fixed, 32768, std::move(otherwise));
    };
    const int64_t odd = ValueOfRole(2);
    const int64_t group = int64_t{1} << Between(2, 7);
    const std::vector<Model> models = {
        Over("padded tile", [=](auto a, auto b, auto, auto) { return local(a * (b + 1)); }),
        Over("two arrays", [=](auto a, auto b, auto, auto) { return local(a + b); }),
        Over("matrix tiles", [=](auto a, auto b, auto c, auto) { return local((a + b) * c); }),
        Over("shared array", [=](auto a, auto b, auto, auto) { return local(std::max(a, b)); }),
        Over("split among groups", [=](auto a, auto b, auto, auto) { return local(a * 16 / b + 1); }),
        Over("two algorithms", [=](auto a, auto b, auto c, auto) { return local(c == odd ? 4 * a : b); }),
        Over("fixed array", [=](auto, auto, auto, auto) { return local(8); }),
        Over("two resources",
             [=](auto a, auto b, auto c, auto) {
               return local(a * c, Needing(Cause::kWorkGroupSize, b * group, 256));
             }),
        Over("fits, then wrong", [=](auto a, auto, auto c, auto) {
          return local(a, c == odd ? Fails(Cause::kWrongResult) : Passes());
        })};
    return models[Between(0, static_cast<int>(models.size()) - 1)];
  }

  Model WithoutFigures() {
    const int64_t x = ValueOfRole(0);
    const int64_t y = ValueOfRole(1);
    const auto when = [](bool failing, Cause cause) { return failing ? Fails(cause) : Passes(); };
    const std::vector<Model> models = {
        Over("threshold", [=](auto a, auto, auto, auto) { return when(a > x, Cause::kTimeout); }),
        Over("product",
             [=](auto a, auto b, auto, auto) { return when(a * b > x * y, Cause::kOutOfResources); }),
        Over("band",
             [=](auto a, auto, auto, auto) { return when(a < x || a > 2 * x, Cause::kCompilerCrash); }),
        Over("two thresholds",
             [=](auto a, auto b, auto, auto) { return when(a > x || b > y, Cause::kCrash); }),
        Over("one good pair",
             [=](auto a, auto b, auto, auto) { return when(a != x || b != y, Cause::kWrongResult); }),
        Over("cause changes",
             [=](auto a, auto b, auto, auto) {
               return a > x ? Fails(Cause::kBuildError) : when(b != y, Cause::kWrongResult);
             }),
        Over("comes and goes",
             [=](auto a, auto b, auto, auto) {
               if (a > 2 * x) return Fails(Cause::kWrongResult);
               return a > x || b > y ? Verdict{.status = Status::kFlaky, .cause = Cause::kWrongResult}
                                     : Passes();
             }),
        Over("always", [=](auto, auto, auto, auto) { return Fails(Cause::kBuildError); })};
    return models[Between(0, static_cast<int>(models.size()) - 1)];
  }

  std::mt19937 random_;
  std::vector<int> sizes_;
  std::vector<int> roles_;
};

}  // namespace kcheck
