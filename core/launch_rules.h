// OpenCL's rules for a launch. The emulator refuses by them, and a profile predicts by them.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

#include "core/kernel_parameter.h"
#include "core/profile.h"

namespace kcheck {

// Whether the last work-group on an axis may be smaller, for a kernel built with these options.
bool AllowsNonUniformGroups(std::string_view options, const Profile& device);

struct InvalidGroup {
  enum class Rule { kNeedsLocal, kNotAsRequired, kDoesNotDivide };

  Rule rule;
  size_t axis = 0;  // For kDoesNotDivide.
};

// `local` is empty where it is left to the driver. `required` is reqd_work_group_size, and empty or zeros
// where the kernel has none.
std::optional<InvalidGroup> FindInvalidGroup(std::span<const uint64_t> global,
                                             std::span<const uint64_t> local,
                                             std::span<const uint64_t> required, bool may_be_non_uniform);

// CL_DEVICE_MEM_BASE_ADDR_ALIGN in bits, or the least that OpenCL allows where the profile has none.
int64_t BaseAlignmentBits(const Profile& device);
// In bytes: a sub-buffer starts at a multiple of this.
int64_t SubBufferAlignment(const Profile& device);

// The kinds of parameter whose numbers a device limits.
struct ParameterCounts {
  int64_t read_images = 0, written_images = 0, samplers = 0;
};
ParameterCounts CountParameters(std::span<const KernelParameter> parameters);

}  // namespace kcheck
