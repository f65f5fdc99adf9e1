// Holds a check's ranges against trivial wrong outputs: zeros, one constant, NaN, and what the buffer held
// before.
#pragma once

#include "harness/oracles/oracle.h"

namespace kcheck {

// Whether an answer that is the same everywhere can be believed. The user's own reference says so by giving
// it. From an operator on varied inputs, or from the kernel's peers, it only shows that the inputs tell
// nothing.
enum class ConstantAnswer { kIsMeant, kTellsNothing };

// The check of these rounds, with the reason where one of those outputs would pass every round.
Check CheckOf(const Job& job, Rounds rounds, ConstantAnswer constant);

}  // namespace kcheck
