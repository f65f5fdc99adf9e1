// Tries changes of one knob, then of two, and so on, nearest first. Failure is never taken to be monotone:
// a schedule is passed over only where measured figures rule it out (demand.h).
#include "harness/diagnosis/bisect.h"

#include <algorithm>
#include <random>
#include <set>

#include "harness/diagnosis/demand.h"
#include "harness/diagnosis/neighbours.h"

namespace kcheck {
namespace {

// Rules and figures can pass over schedules for ever without spending a probe.
constexpr int64_t kMostSchedulesWalked = 20'000'000;
constexpr int64_t kMostSchedulesWeighed = 2'000'000;
// A known verdict costs no probe, but may cost generating a kernel. The first few are asked for before any
// inference.
constexpr int64_t kMostRecalls = 200'000;
constexpr int64_t kEagerRecalls = 4096;
// Seeded schedules from all over the space, run before figures alone may say that nothing cures a failure.
constexpr int kNoCureSamples = 32;

class FixSearch {
 public:
  FixSearch(const Space& space, const Schedule& failing, const Verdict& failure, const Prober& prober)
      : space_(space), failing_(failing), failure_(failure), prober_(prober), neighbours_(space, failing) {
    seen_.emplace(failing, failure);
  }

  Diagnosis Run() {
    int changes = 0;
    do {
      misled_ = inferred_ = false;
      changes = SearchBySize();
      if (inferred_ && Proceeding()) Confirm(changes);
    } while (misled_ && !exhausted_);
    return Conclude(changes);
  }

 private:
  using Filter = std::function<bool(const Schedule&)>;

  bool Proceeding() const { return !exhausted_ && !misled_; }
  int knobs() const { return static_cast<int>(failing_.size()); }

  // Returns the number of changes at which it stopped.
  int SearchBySize() {
    for (int changes = 1; changes <= knobs(); ++changes) {
      if (changes == 2 && !studied_) StudyFigures();
      if (changes > 2 && AnyDemand([](const Demand& demand) { return demand.RulesOutAll(); })) {
        inferred_ = true;
        break;
      }
      if (changes > 1) Scout(changes);
      Sweep(changes, [](const Schedule&) { return true; });
      // Stop if a schedule has no verdict, since a larger fix might then blame a knob that is not needed.
      if (!Proceeding() || Undecided(changes) || !Cures(changes).empty()) return changes;
    }
    return knobs();
  }

  // A space that the budget covers is searched with no inference at all.
  void StudyFigures() {
    studied_ = true;
    double size = 0;
    for (int changes = 1; changes <= knobs(); ++changes) size += neighbours_.Count(changes);
    if (size <= prober_.budget) return;
    demands_ = Demand::Learn(space_, failing_, seen_);
    for (Demand& demand : demands_) {
      const std::vector<Schedule> trials = demand.Trials();
      for (const Schedule& trial : trials) Queue(trial);
      Flush();
      demand.RequireFigures(trials);
    }
    misled_ = false;
  }

  // Where the budget cannot cover this size, the far ends of the lists are the likeliest to show a cure.
  void Scout(int changes) {
    if (neighbours_.Count(changes) <= prober_.budget - probes_) return;
    if (AnyDemand([](const Demand& demand) { return demand.trusted(); })) return;
    Sweep(changes, [&](const Schedule& schedule) {
      for (int knob = 0; knob < knobs(); ++knob) {
        const int end = failing_[knob] > 0 ? 0 : static_cast<int>(space_.knobs[knob].values.size()) - 1;
        if (schedule[knob] != failing_[knob] && schedule[knob] != end) return false;
      }
      return true;
    });
    if (Cures(changes).empty()) return;
    Sweep(changes,
          [&](const Schedule& schedule) { return nearest_.contains(neighbours_.Changed(schedule)); });
  }

  void Sweep(int changes, const Filter& wanted) {
    if (!Proceeding()) return;
    neighbours_.Walk(changes, [&](const Schedule& schedule) {
      if (wanted(schedule) && !Beaten(schedule)) Weigh(schedule, changes);
      if (++walked_ > kMostSchedulesWalked || weighed_ > kMostSchedulesWeighed || recalls_ > kMostRecalls) {
        exhausted_ = true;
      }
      return Proceeding();
    });
    Flush();
  }

  void Weigh(const Schedule& schedule, int changes) {
    ++weighed_;
    const bool eager = changes == 1 || (prober_.known && recalls_ < kEagerRecalls);
    if (seen_.contains(schedule) || (!eager && RuledOut(schedule)) || !Permits(space_, schedule)) return;
    if (Recall(schedule, eager) || RuledOut(schedule)) return;
    for (const Demand& demand : demands_) {
      const Schedule stand_in = demand.StandIn(schedule);
      if (stand_in == schedule || seen_.contains(stand_in)) continue;
      Queue(stand_in);
      Flush();
      if (RuledOut(schedule)) return;
    }
    Queue(schedule);
  }

  // Runs what the figures ruled out where an error would matter most: one step short of each fix, or
  // anywhere when there is none.
  void Confirm(int changes) {
    const std::vector<Schedule> cures = Cures(changes);
    for (const Schedule& cure : cures) {
      for (const int knob : neighbours_.Changed(cure)) {
        Schedule nearer = cure;
        nearer[knob] += cure[knob] < failing_[knob] ? 1 : -1;
        if (Permits(space_, nearer)) Queue(nearer);
      }
    }
    std::mt19937 random(1);
    for (int sample = 0; sample < kNoCureSamples && cures.empty() && Proceeding(); ++sample) {
      Schedule schedule;
      for (const Knob& knob : space_.knobs)
        schedule.push_back(static_cast<int>(random() % knob.values.size()));
      if (Permits(space_, schedule)) Queue(schedule);
    }
    Flush();
  }

  bool AnyDemand(const std::function<bool(const Demand&)>& holds) const {
    return std::any_of(demands_.begin(), demands_.end(), holds);
  }

  bool RuledOut(const Schedule& schedule) {
    const bool out = AnyDemand([&](const Demand& demand) { return demand.RulesOut(schedule); });
    inferred_ |= out;
    return out;
  }

  // Whether a cure that changes the same knobs is at least as near.
  bool Beaten(const Schedule& schedule) const {
    if (nearest_.empty()) return false;
    const auto found = nearest_.find(neighbours_.Changed(schedule));
    if (found == nearest_.end()) return false;
    const int lead = neighbours_.Steps(schedule) - neighbours_.Steps(found->second);
    return lead > 0 || (lead == 0 && found->second <= schedule);
  }

  // A sweep may know a great many failures, so only the first are kept for their figures.
  bool Recall(const Schedule& schedule, bool keep_failure) {
    if (!prober_.known) return false;
    ++recalls_;
    std::optional<Verdict> verdict = prober_.known(schedule);
    if (!verdict) return false;
    if (keep_failure || !verdict->failed()) Record(schedule, std::move(*verdict));
    return true;
  }

  void Queue(const Schedule& schedule) {
    if (seen_.contains(schedule) || std::count(queue_.begin(), queue_.end(), schedule) > 0) return;
    if (Recall(schedule, true)) return;
    if (probes_ + std::ssize(queue_) >= prober_.budget) {
      Flush();
      exhausted_ |= !Beaten(schedule);
      return;
    }
    queue_.push_back(schedule);
    if (std::ssize(queue_) >= prober_.width) Flush();
  }

  void Flush() {
    if (queue_.empty()) return;
    const std::vector<Schedule> batch = std::exchange(queue_, {});
    std::vector<Verdict> verdicts = prober_.probe(batch);
    probes_ += static_cast<int>(batch.size());
    for (size_t i = 0; i < batch.size(); ++i) Record(batch[i], std::move(verdicts.at(i)));
  }

  void Record(const Schedule& schedule, Verdict verdict) {
    if (verdict.survived() && !verdict.unchecked_because.empty()) {
      verdict.status = Status::kError;
      unconfirmed_.push_back(schedule);
    }
    // A wrong result is not shown to be gone by a run that was compared with nothing.
    if (verdict.succeeded() && verdict.numerics == Numerics::kUnchecked &&
        failure_.cause == Cause::kWrongResult && failure_.numerics == Numerics::kChecked) {
      verdict.status = Status::kError;
    }
    for (Demand& demand : demands_) misled_ |= !demand.Observe(schedule, verdict);
    if (IsCure(verdict) && !Beaten(schedule)) nearest_[neighbours_.Changed(schedule)] = schedule;
    if (verdict.status == Status::kError) unanswered_.push_back(schedule);
    seen_.emplace(schedule, std::move(verdict));
  }

  // An estimate about another resource must not get a knob blamed for this failure.
  bool IsCure(const Verdict& verdict) const {
    return verdict.succeeded() || (verdict.status == Status::kRisk && failure_.failed() &&
                                   verdict.cause != failure_.cause && verdict.numerics == Numerics::kChecked);
  }

  bool Undecided(int changes) const {
    return std::any_of(unanswered_.begin(), unanswered_.end(), [&](const Schedule& schedule) {
      return std::ssize(neighbours_.Changed(schedule)) <= changes && !Beaten(schedule);
    });
  }

  std::vector<Schedule> Cures(int changes) const {
    std::vector<Schedule> cures;
    for (const auto& [changed, schedule] : nearest_) {
      if (std::ssize(changed) == changes) cures.push_back(schedule);
    }
    return cures;
  }

  KnobValues ChangesIn(const Schedule& schedule) const {
    KnobValues changes;
    for (const int knob : neighbours_.Changed(schedule))
      changes.emplace_back(space_.knobs[knob].name, space_.knobs[knob].values[schedule[knob]]);
    return changes;
  }

  Diagnosis Conclude(int changes) const {
    Diagnosis diagnosis{
        .probes = probes_, .complete = Proceeding() && !Undecided(changes), .inferred = inferred_};
    // Smaller changes that were wrongly ruled out have not been run, so a larger fix may blame too much.
    if (misled_ && changes > 2) return diagnosis;
    std::set<int> responsible;
    for (const Schedule& cure : Cures(changes)) {
      const Verdict& verdict = seen_.at(cure);
      Fix& fix = diagnosis.fixes.emplace_back(Fix{ChangesIn(cure), verdict.numerics});
      if (failure_.cause && failure_.needed) fix.needed = FigureOf(verdict, *failure_.cause);
      if (verdict.status == Status::kRisk) fix.risk = verdict.cause;
      for (const int knob : neighbours_.Changed(cure)) responsible.insert(knob);
    }
    std::set<std::vector<int>> offered;
    for (const Schedule& lead : unconfirmed_) {
      const std::vector<int> changed = neighbours_.Changed(lead);
      if (std::ssize(changed) <= changes && !Beaten(lead) && offered.insert(changed).second)
        diagnosis.unconfirmed.push_back(ChangesIn(lead));
    }
    for (const int knob : responsible) diagnosis.responsible.push_back(space_.knobs[knob].name);
    return diagnosis;
  }

  const Space& space_;
  const Schedule& failing_;
  const Verdict& failure_;
  const Prober& prober_;
  const Neighbours neighbours_;

  Observations seen_;
  std::map<std::vector<int>, Schedule> nearest_;  // The nearest cure so far, by the knobs that it changes.
  std::vector<Schedule> unanswered_;
  std::vector<Schedule> unconfirmed_;  // Those of them that ran cleanly.
  std::vector<Schedule> queue_;
  std::vector<Demand> demands_;
  int probes_ = 0;
  int64_t walked_ = 0;
  int64_t weighed_ = 0;
  int64_t recalls_ = 0;
  bool studied_ = false;
  bool inferred_ = false;
  bool misled_ = false;  // A figure contradicted what was inferred, so the search starts again.
  bool exhausted_ = false;
};

}  // namespace

Diagnosis Bisect(const Space& space, const Schedule& failing, const Verdict& failure, const Prober& prober) {
  return FixSearch(space, failing, failure, prober).Run();
}

}  // namespace kcheck
