// Reads Oclgrind's reports. Its launches return success whatever it finds, and even when it gives up.
#pragma once

#include <optional>

#include "core/job.h"
#include "core/outcome.h"
#include "core/profile.h"
#include "core/result.h"

namespace kcheck {

inline bool IsOclgrind(const Profile& device) { return device.platform == "Oclgrind"; }

// Its gravest finding, or an error where it did not check the whole job. Nothing for any other device, or
// where the outcome is to be judged as on any other.
std::optional<Verdict> JudgeSimulation(const Job& job, const Outcome& outcome, const Profile& device);

}  // namespace kcheck
