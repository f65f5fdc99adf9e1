#include "devices/emulator/compiler/options.h"

#include <fmt/format.h>

#include <algorithm>

#include "core/build_options.h"
#include "core/features.h"
#include "core/text.h"
#include "devices/front_end/dialect.h"

namespace kcheck::emulator {
namespace {

struct Vendor {
  std::string_view tag;   // In its extensions, options and functions.
  std::string_view name;  // In CL_DEVICE_VENDOR.
};
constexpr auto kVendors = std::to_array<Vendor>({{"arm", "arm"},
                                                 {"qcom", "qualcomm"},
                                                 {"intel", "intel"},
                                                 {"amd", "advanced micro"},
                                                 {"nv", "nvidia"},
                                                 {"img", "imagination"},
                                                 {"viv", "vivante"}});

constexpr std::string_view kWidth = "-kcheck-width=";

// These allow a compiler something, or ask for what the emulator always does.
constexpr auto kWithoutEffect = std::to_array<std::string_view>(
    {"-g", "-cl-opt-disable", "-cl-mad-enable", "-cl-no-signed-zeros", "-cl-no-signed-zeroes",
     "-cl-unsafe-math-optimizations", "-cl-strict-aliasing", "-cl-fp32-correctly-rounded-divide-sqrt",
     "-cl-kernel-arg-info", "-cl-no-subgroup-ifp", "-enable-link-options"});

bool IsMadeBy(const Profile& board, const Vendor& vendor) {
  const std::string prefix = fmt::format("cl_{}_", vendor.tag);
  return Lowercase(board.vendor).starts_with(vendor.name) ||
         std::ranges::any_of(board.extensions.value_or(std::vector<std::string>{}),
                             [&](const std::string& name) { return name.starts_with(prefix); });
}

bool IsVendorsOption(const Profile& board, std::string_view option) {
  // Arm's cl_arm_scheduling_controls has options without the vendor's name.
  if (option.starts_with("-fregister-allocation=") || option.starts_with("-fkernel-")) option = "-arm-";
  return IsOfBoardsVendor(board, ReplaceAll(option, "-", "_"));
}

bool Speaks(const Profile& board, int language) {
  if (language <= VersionNumber(board.opencl_c_version)) {
    return std::ranges::count(std::array{100, 110, 120, 200, 300}, language) > 0;
  }
  // OpenCL 3.0 devices name only 1.2, and accept 2.0 if they have its features.
  const auto features = board.opencl_c_features.value_or(std::vector<std::string>{});
  return VersionNumber(board.version) >= 300 &&
         (language == 300 ||
          (language == 200 && std::ranges::count(features, "__opencl_c_generic_address_space") > 0));
}

}  // namespace

bool IsOfBoardsVendor(const Profile& board, std::string_view name) {
  const std::string words = "_" + Lowercase(name) + "_";
  return std::ranges::any_of(kVendors, [&](const Vendor& vendor) {
    return Contains(words, fmt::format("_{}_", vendor.tag)) && IsMadeBy(board, vendor);
  });
}

BuildOptions ReadOptions(const Profile& board, std::string_view options) {
  BuildOptions read;
  const std::vector<std::string> words = SplitOptions(options);
  for (size_t i = 0; i < words.size() && read.error.empty(); ++i) {
    std::string option = words[i];
    const bool takes_value = option.starts_with("-D") || option.starts_with("-U") || option.starts_with("-I");
    if (takes_value && option.size() == 2 && i + 1 < words.size()) option += words[++i];
    if (option.starts_with("-cl-std=")) {
      const int language =
          option.size() == 13 && option.starts_with("-cl-std=CL") ? VersionNumber(option) : 0;
      if (!Speaks(board, language)) {
        read.error = fmt::format("{} is not supported: the device has {}", option, board.opencl_c_version);
      }
    } else if ((takes_value && option.size() > 2) || ChangesMeaning(option) || option == "-w" ||
               option == "-Werror") {
      continue;  // These are for DialectOf.
    } else if (option == "-cl-denorms-are-zero") {
      read.flush_denormals = true;
    } else if (option == "-kcheck-optimise") {
      read.always_optimise = true;
    } else if (option.starts_with(kWidth) &&
               std::ranges::count(SplitWords("0 1 8 16 32 64"), option.substr(kWidth.size())) > 0) {
      read.gang_width = std::stoi(option.substr(kWidth.size()));
    } else if (option == "-kcheck-print-passes") {
      read.print_passes = true;
    } else if (const std::optional<VariedRounding> varied = VariedRoundingOf(option)) {
      read.varied_rounding = varied;
    } else if (option == "-create-library") {
      read.create_library = true;
    } else if (IsVendorsOption(board, option)) {
      read.non_uniform_groups |= option == "-cl-arm-non-uniform-work-group-size" &&
                                 HasExtension(board, "cl_arm_non_uniform_work_group_size") != false;
    } else if (std::ranges::count(kWithoutEffect, option) == 0) {
      read.error = fmt::format("unknown build option '{}'", option);
    }
  }
  return read;
}

}  // namespace kcheck::emulator
