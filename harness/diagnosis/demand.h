// Infers from measured resource use which schedules must fail, without running them.
//
// Moving one knob at a time shows which of its values ask more of a resource. A schedule that asks at least
// as much, in every knob, as one that the device refused is ruled out. That holds only while knobs keep their
// order whatever the others are, so every figure is held against it, and one that disagrees ends the trust.
#pragma once

#include <map>
#include <optional>
#include <vector>

#include "core/result.h"
#include "core/schedule.h"

namespace kcheck {

using Observations = std::map<Schedule, Verdict>;

// How much of the resource the variant took, where its verdict says.
std::optional<int64_t> FigureOf(const Verdict& verdict, Cause resource);
// As Space::Allows, but a rule that cannot be evaluated, such as by a division by zero, allows nothing.
bool Permits(const Space& space, const Schedule& schedule);

class Demand {
 public:
  // One for each resource that ran out in `seen`, which holds `centre` and each change of one knob in it.
  static std::vector<Demand> Learn(const Space& space, const Schedule& centre, const Observations& seen);

  // Schedules to run before anything is ruled out: they show knobs that matter only when another has moved.
  std::vector<Schedule> Trials() const;
  // Returns false where the verdict took back some of the trust, so that earlier answers no longer hold.
  bool Observe(const Schedule& schedule, const Verdict& verdict);
  // Stops taking idle knobs for idle if one of the trials gave no figure.
  void RequireFigures(const std::vector<Schedule>& trials);

  bool trusted() const { return trust_ != Trust::kNone; }
  bool RulesOut(const Schedule& schedule) const;
  bool RulesOutAll() const;
  // The most frugal schedule that is expected to be refused still, and would then rule this one out.
  Schedule StandIn(const Schedule& schedule) const;

 private:
  enum class Trust { kNone, kOrder, kOrderAndIdleKnobs };
  enum class Effect { kUnordered, kIdle, kOrdered };
  struct Axis {
    Effect effect = Effect::kUnordered;
    std::vector<std::optional<int64_t>> figures;  // By value, with every other knob at the centre.
  };
  struct Point {
    Schedule schedule;
    int64_t figure = 0;
  };

  Demand(const Space& space, Schedule centre, const Observations& seen, const Verdict& refusal);
  static Effect EffectOf(const Knob& knob, const std::vector<std::optional<int64_t>>& figures);
  bool NoMore(size_t knob, int value, int other) const;
  bool NoMore(const Schedule& schedule, const Schedule& other) const;
  bool Consistent() const;
  bool ExpectsRefusal(const Schedule& schedule) const;

  const Space* space_;
  Schedule centre_;
  Cause resource_;
  int64_t limit_;
  int64_t least_refused_;  // Drivers accept more than the limit they report, so only a refusal counts.
  int64_t most_accepted_ = 0;
  std::vector<Axis> axes_;
  std::vector<Point> points_;
  Trust trust_ = Trust::kOrderAndIdleKnobs;
};

}  // namespace kcheck
