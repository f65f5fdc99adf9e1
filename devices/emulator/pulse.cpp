#include "devices/emulator/pulse.h"

#include <pthread.h>

#include <csignal>
#include <thread>

#include "core/emulator_pulse.h"

namespace kcheck::emulator {
namespace {

std::atomic<int> steady_pulses = 0;
std::atomic<bool> has_pacemaker = false;

// One thread serves all, since most work is shorter than the start of a thread.
void StartPacemaker() {
  [[maybe_unused]] static const int kRegistered = pthread_atfork(nullptr, nullptr, [] {
    has_pacemaker = false;
    steady_pulses = 0;
  });
  std::thread([] {
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, nullptr);  // They are the program's.
    for (;; std::this_thread::sleep_for(std::chrono::milliseconds(50))) {
      if (steady_pulses > 0) SendPulse();
    }
  }).detach();
}

}  // namespace

SteadyPulse::SteadyPulse() {
  static const bool kIsWanted = std::getenv(kEmulatorPulseVariable) != nullptr;
  if (kIsWanted && !has_pacemaker.exchange(true)) StartPacemaker();
  ++steady_pulses;
}

SteadyPulse::~SteadyPulse() { --steady_pulses; }

}  // namespace kcheck::emulator
