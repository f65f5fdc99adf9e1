// Launches that are wrong in themselves, whatever a device's limits are.
#pragma once

#include "harness/diagnosis/limits.h"

namespace kcheck {

// A failure for arguments that are not those of the kernel, a work-group that does not divide the global size
// or is not the one that the kernel requires, a misaligned sub-buffer, or an image on a device that has none.
std::optional<Verdict> FindInvalidLaunch(const Job& job, std::span<const KernelFigures> figures,
                                         const Profile& device, int launch = -1);

}  // namespace kcheck
