// While one of these lives, the emulator's pulse (core/emulator_pulse.h) goes on. It is for work that may be
// long, but is sure to end.
#pragma once

namespace kcheck::emulator {

class SteadyPulse {
 public:
  SteadyPulse();
  SteadyPulse(const SteadyPulse&) = delete;
  SteadyPulse& operator=(const SteadyPulse&) = delete;
  ~SteadyPulse();
};

}  // namespace kcheck::emulator
