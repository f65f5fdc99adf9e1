// What speaks against a variant as the reference for others, however many agree with it.
#pragma once

#include <set>
#include <span>

#include "harness/oracles/oracle.h"

namespace kcheck {

struct Credit {
  bool is_known = false;  // The emulator ran it cleanly.
  bool has_finding = false;
  std::set<std::string> ignored;  // Ends of inputs that change no output: "the last element of x".

  bool IsFull() const { return !has_finding && ignored.empty(); }
};

// On the inputs of the job's one round.
Credit CreditOf(Job job, const Runners& runners);

// What it does that a clean rival does not: "ignore the last element of x". Empty where there is nothing.
std::string WhyDiscredited(const Credit& credit, std::span<const Credit> rivals);

}  // namespace kcheck
