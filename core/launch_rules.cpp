#include "core/launch_rules.h"

#include <algorithm>

#include "core/build_options.h"
#include "core/features.h"

namespace kcheck {

bool AllowsNonUniformGroups(std::string_view options, const Profile& device) {
  const std::vector<std::string> words = SplitOptions(options);
  const auto given = [&](std::string_view option) { return std::ranges::count(words, option) > 0; };
  if (given("-cl-arm-non-uniform-work-group-size") &&
      HasExtension(device, "cl_arm_non_uniform_work_group_size") != false)
    return true;
  // Whether the device has that language is asked elsewhere.
  return RequestedLanguage(options) >= 200 && !given("-cl-uniform-work-group-size") &&
         device.non_uniform_work_group_support != 0;
}

std::optional<InvalidGroup> FindInvalidGroup(std::span<const uint64_t> global,
                                             std::span<const uint64_t> local,
                                             std::span<const uint64_t> required, bool may_be_non_uniform) {
  using enum InvalidGroup::Rule;
  if (!required.empty() && required[0] == 0) required = {};
  if (local.empty())
    return required.empty() || global.empty() ? std::nullopt : std::optional(InvalidGroup{kNeedsLocal});
  for (size_t axis = 0; axis < required.size(); ++axis) {
    if ((axis < local.size() ? local[axis] : 1) != required[axis]) return InvalidGroup{kNotAsRequired};
  }
  for (size_t axis = 0; axis < std::min(local.size(), global.size()); ++axis) {
    if (local[axis] == 0 || (global[axis] % local[axis] != 0 && !may_be_non_uniform))
      return InvalidGroup{kDoesNotDivide, axis};
  }
  return std::nullopt;
}

int64_t BaseAlignmentBits(const Profile& device) {
  // The size of its largest built-in type: long16, or int16 on an embedded device.
  return device.mem_base_addr_align.value_or(device.is_embedded() ? 512 : 1024);
}

int64_t SubBufferAlignment(const Profile& device) {
  return std::max<int64_t>(1, BaseAlignmentBits(device) / 8);
}

ParameterCounts CountParameters(std::span<const KernelParameter> parameters) {
  ParameterCounts counts;
  for (const KernelParameter& parameter : parameters) {
    if (parameter.kind == KernelParameter::Kind::kSampler) ++counts.samplers;
    if (parameter.kind == KernelParameter::Kind::kImage)
      ++(parameter.is_written_image() ? counts.written_images : counts.read_images);
  }
  return counts;
}

}  // namespace kcheck
