// Orders schedules by what they ask of one resource, and checks that order against every figure.
#include "harness/diagnosis/demand.h"

#include <algorithm>
#include <set>

namespace kcheck {
namespace {

constexpr int kTrialSettings = 4;

// A compiler's register count is left out: it jumps up and down as a knob rises.
bool FollowsFromSizes(Cause cause) {
  return cause == Cause::kLocalMemory || cause == Cause::kWorkGroupSize || cause == Cause::kConstantMemory ||
         cause == Cause::kAllocation || cause == Cause::kImageSize || cause == Cause::kArguments;
}

bool RanOut(const Verdict& verdict) {
  return verdict.status == Status::kFail && verdict.cause && FollowsFromSizes(*verdict.cause) &&
         verdict.needed && verdict.limit && *verdict.needed > *verdict.limit;
}

}  // namespace

std::optional<int64_t> FigureOf(const Verdict& verdict, Cause resource) {
  if (verdict.cause == resource && verdict.needed) return verdict.needed;
  std::optional<int64_t> most;
  for (const Usage& usage : verdict.usage) {
    if (usage.resource == resource) most = std::max(most.value_or(0), usage.needed);
  }
  return most;
}

bool Permits(const Space& space, const Schedule& schedule) {
  try {
    return space.Allows(schedule);
  } catch (const InputError&) {
    return false;
  }
}

std::vector<Demand> Demand::Learn(const Space& space, const Schedule& centre, const Observations& seen) {
  std::vector<Demand> demands;
  std::set<Cause> resources;
  for (const auto& [schedule, verdict] : seen) {
    if (RanOut(verdict) && FigureOf(seen.at(centre), *verdict.cause) &&
        resources.insert(*verdict.cause).second) {
      demands.push_back(Demand(space, centre, seen, verdict));
    }
  }
  return demands;
}

Demand::Demand(const Space& space, Schedule centre, const Observations& seen, const Verdict& refusal)
    : space_(&space),
      centre_(std::move(centre)),
      resource_(*refusal.cause),
      limit_(*refusal.limit),
      least_refused_(*refusal.needed) {
  for (size_t knob = 0; knob < centre_.size(); ++knob) {
    Axis& axis = axes_.emplace_back();
    Schedule moved = centre_;
    for (moved[knob] = 0; moved[knob] < std::ssize(space.knobs[knob].values); ++moved[knob]) {
      const auto found = seen.find(moved);
      axis.figures.push_back(found == seen.end() ? std::nullopt : FigureOf(found->second, resource_));
    }
    axis.effect = EffectOf(space.knobs[knob], axis.figures);
  }
  for (const auto& [schedule, verdict] : seen) Observe(schedule, verdict);
}

Demand::Effect Demand::EffectOf(const Knob& knob, const std::vector<std::optional<int64_t>>& figures) {
  std::vector<int64_t> measured;
  for (const auto& figure : figures) {
    if (figure) measured.push_back(*figure);
  }
  const bool rises = std::is_sorted(measured.begin(), measured.end());
  const bool falls = std::is_sorted(measured.rbegin(), measured.rend());
  // Names choose between ways of working, in each of which the other knobs may count differently.
  const bool named = std::any_of(knob.values.begin(), knob.values.end(), [](const Value& value) {
    return std::holds_alternative<std::string>(value);
  });
  if (rises && falls) return named && knob.values.size() > 2 ? Effect::kUnordered : Effect::kIdle;
  return (rises || falls) && !named ? Effect::kOrdered : Effect::kUnordered;
}

std::vector<Schedule> Demand::Trials() const {
  // Setting 0 is the centre; the others go from the first values of the knobs that matter to their last.
  const auto place = [&](Schedule& schedule, bool idle, int part, int parts) {
    for (size_t knob = 0; knob < axes_.size(); ++knob) {
      if ((axes_[knob].effect == Effect::kIdle) != idle) continue;
      std::vector<int> values;
      for (int value = 0; value < std::ssize(axes_[knob].figures); ++value) {
        // A value that switches the resource off would hide every other knob.
        if (idle ? axes_[knob].figures[value].has_value() : axes_[knob].figures[value] != 0) {
          values.push_back(value);
        }
      }
      if (values.empty()) continue;
      const int before = schedule[knob];
      schedule[knob] = values[(2 * part * (values.size() - 1) + parts - 1) / (2 * (parts - 1))];
      if (!Permits(*space_, schedule)) schedule[knob] = before;
    }
  };
  std::vector<Schedule> trials;
  for (int setting = 0; setting <= kTrialSettings && trusted(); ++setting) {
    Schedule anchor = centre_;
    if (setting > 0) place(anchor, false, setting - 1, kTrialSettings);
    for (int end = 0; end < 2; ++end) place(trials.emplace_back(anchor), true, end, 2);
  }
  return trials;
}

void Demand::RequireFigures(const std::vector<Schedule>& trials) {
  for (const Schedule& trial : trials) {
    if (std::none_of(points_.begin(), points_.end(), [&](const Point& p) { return p.schedule == trial; })) {
      trust_ = std::min(trust_, Trust::kOrder);
    }
  }
}

bool Demand::Observe(const Schedule& schedule, const Verdict& verdict) {
  if (!trusted()) return true;
  const Trust before = trust_;
  const bool ran = verdict.succeeded() || verdict.status == Status::kFlaky || verdict.status == Status::kRisk;
  if (RanOut(verdict) && verdict.cause == resource_) {
    // Another limit means another axis or kernel, whose figures cannot be compared with these.
    if (verdict.limit != limit_) trust_ = Trust::kNone;
    least_refused_ = std::min(least_refused_, *verdict.needed);
  }
  if (const auto figure = FigureOf(verdict, resource_)) {
    points_.push_back({schedule, *figure});
    if (ran) most_accepted_ = std::max(most_accepted_, *figure);
  }
  if (most_accepted_ >= least_refused_) trust_ = Trust::kNone;
  while (trusted() && (!Consistent() || (ran && RulesOut(schedule)))) {
    trust_ = trust_ == Trust::kOrder ? Trust::kNone : Trust::kOrder;
  }
  return trust_ == before;
}

// Only the newest point can disagree: less trust compares fewer pairs, never other ones.
bool Demand::Consistent() const {
  return std::none_of(points_.begin(), points_.end(), [&](const Point& point) {
    const Point& newest = points_.back();
    return point.figure > newest.figure
               ? NoMore(point.schedule, newest.schedule)
               : point.figure < newest.figure && NoMore(newest.schedule, point.schedule);
  });
}

bool Demand::NoMore(size_t knob, int value, int other) const {
  if (value == other) return true;
  const Axis& axis = axes_[knob];
  if (!axis.figures[value] || !axis.figures[other]) return false;
  if (axis.effect == Effect::kIdle) return trust_ == Trust::kOrderAndIdleKnobs;
  return axis.effect == Effect::kOrdered && *axis.figures[value] < *axis.figures[other];
}

bool Demand::NoMore(const Schedule& schedule, const Schedule& other) const {
  for (size_t knob = 0; knob < axes_.size(); ++knob) {
    if (!NoMore(knob, schedule[knob], other[knob])) return false;
  }
  return true;
}

bool Demand::RulesOut(const Schedule& schedule) const {
  return trusted() && std::any_of(points_.begin(), points_.end(), [&](const Point& point) {
           return point.figure >= least_refused_ && NoMore(point.schedule, schedule);
         });
}

bool Demand::RulesOutAll() const {
  return trusted() && std::any_of(points_.begin(), points_.end(), [&](const Point& point) {
           for (size_t knob = 0; knob < axes_.size(); ++knob) {
             for (int value = 0; value < std::ssize(axes_[knob].figures); ++value) {
               if (!NoMore(knob, point.schedule[knob], value)) return false;
             }
           }
           return point.figure >= least_refused_;
         });
}

// A guess that only chooses what to run: each knob scales the figure as it does at the centre.
bool Demand::ExpectsRefusal(const Schedule& schedule) const {
  const auto at_centre = static_cast<double>(*axes_[0].figures[centre_[0]]);
  double expected = at_centre;
  for (size_t knob = 0; knob < axes_.size(); ++knob) {
    const auto& figure = axes_[knob].figures[schedule[knob]];
    if (figure && at_centre > 0) expected *= static_cast<double>(*figure) / at_centre;
  }
  return expected > static_cast<double>(limit_) + 0.5 &&
         std::none_of(points_.begin(), points_.end(), [&](const Point& point) {
           return point.figure <= limit_ && NoMore(schedule, point.schedule);
         });
}

Schedule Demand::StandIn(const Schedule& schedule) const {
  Schedule best = schedule;
  if (!trusted() || !ExpectsRefusal(schedule)) return best;
  for (const bool changed : {true, false}) {
    for (size_t knob = 0; knob < axes_.size(); ++knob) {
      if (axes_[knob].effect != Effect::kOrdered || (schedule[knob] != centre_[knob]) != changed) continue;
      Schedule lower = best;
      for (lower[knob] = 0; lower[knob] < std::ssize(axes_[knob].figures); ++lower[knob]) {
        if (NoMore(knob, lower[knob], best[knob]) && ExpectsRefusal(lower) && Permits(*space_, lower)) {
          best = lower;
        }
      }
    }
  }
  return best;
}

}  // namespace kcheck
