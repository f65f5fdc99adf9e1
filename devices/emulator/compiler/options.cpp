#include "devices/emulator/compiler/options.h"

#include <fmt/format.h>
#include <fnmatch.h>

#include <algorithm>

#include "core/build_options.h"
#include "core/features.h"
#include "core/launch_rules.h"
#include "core/text.h"
#include "devices/front_end/dialect.h"
#include "devices/front_end/dialect_names.h"

namespace kcheck::emulator {
namespace {

struct Vendor {
  std::string_view tag;   // In its extensions and options.
  std::string_view name;  // In CL_DEVICE_VENDOR.
};
constexpr auto kVendors = std::to_array<Vendor>({{"arm", "arm"},
                                                 {"qcom", "qualcomm"},
                                                 {"intel", "intel"},
                                                 {"amd", "advanced micro"},
                                                 {"nv", "nvidia"},
                                                 {"img", "imagination"},
                                                 {"viv", "vivante"}});

// Patterns for the options that vendors document or runtimes pass, without their values. All but Arm's first
// leave a kernel's results as they are.
constexpr auto kVendorsOptions = std::to_array<std::pair<std::string_view, const char*>>({
    {"arm", "-cl-arm-non-uniform-work-group-size"},
    {"arm", "-fregister-allocation"},
    {"arm", "-fkernel-*"},
    {"arm", "-fno-kernel-*"},
    {"qcom", "-qcom-accelerate-16-bit"},
    {"qcom", "-qcom-enable-large-buffer"},
    {"qcom", "-qcom-sched-rule"},
    {"nv", "-cl-nv-verbose"},
    {"nv", "-cl-nv-maxrregcount"},
    {"nv", "-cl-nv-opt-level"},
    {"intel", "-cl-intel-greater-than-[24]GB-buffer-required"},
    {"intel", "-cl-intel-*-GRF-per-thread"},
    {"intel", "-cl-intel-enable-auto-large-GRF-mode"},
    {"intel", "-cl-intel-no-prera-scheduling"},
});

// Those of OpenCL's own that a link takes. The last two are for a compilation, but drivers take them here
// too.
constexpr auto kForLinking = std::to_array<std::string_view>(
    {"-cl-denorms-are-zero", "-cl-no-signed-zeros", "-cl-no-signed-zeroes", "-cl-unsafe-math-optimizations",
     "-cl-finite-math-only", "-cl-fast-relaxed-math", "-cl-no-subgroup-ifp", "-g", "-cl-kernel-arg-info"});

constexpr std::string_view kWidth = "-kcheck-width=";

// These allow a compiler something, or ask for what the emulator always does.
constexpr auto kWithoutEffect = std::to_array<std::string_view>(
    {"-g", "-cl-opt-disable", "-cl-mad-enable", "-cl-no-signed-zeros", "-cl-no-signed-zeroes",
     "-cl-unsafe-math-optimizations", "-cl-strict-aliasing", "-cl-kernel-arg-info", "-cl-no-subgroup-ifp"});

bool IsMadeBy(const Profile& board, const Vendor& vendor) {
  const std::string prefix = fmt::format("cl_{}_", vendor.tag);
  return Lowercase(board.vendor).starts_with(vendor.name) ||
         std::ranges::any_of(board.extensions.value_or(std::vector<std::string>{}),
                             [&](const std::string& name) { return name.starts_with(prefix); });
}

// Whether one of the words between its underscores is the tag of the board's vendor.
bool IsOfBoardsVendor(const Profile& board, std::string_view name) {
  const std::string words = "_" + Lowercase(name) + "_";
  return std::ranges::any_of(kVendors, [&](const Vendor& vendor) {
    return Contains(words, fmt::format("_{}_", vendor.tag)) && IsMadeBy(board, vendor);
  });
}

// `known` is empty where the option is none of those listed, and not a slip from one either.
struct VendorsOption {
  bool is_vendors = false;
  std::string_view known;
  bool is_misspelt = false;
};

VendorsOption AsVendorsOption(const Profile& board, const std::string& option) {
  constexpr size_t kLargestSlip = 2;
  VendorsOption found{.is_vendors = IsOfBoardsVendor(board, ReplaceAll(option, "-", "_"))};
  const std::string name = option.substr(0, option.find('='));
  for (const auto& [tag, pattern] : kVendorsOptions) {
    if (!IsOfBoardsVendor(board, tag)) continue;
    if (fnmatch(pattern, name.c_str(), 0) == 0) return {true, pattern};
    if (EditDistance(name, pattern) <= kLargestSlip) found = {true, pattern, true};
  }
  return found;
}

void ReadVendorsOption(const Profile& board, const std::string& option, BuildOptions& read) {
  const VendorsOption found = AsVendorsOption(board, option);
  if (found.is_misspelt) {
    read.error = fmt::format("unknown build option '{}'; did you mean '{}'?", option, found.known);
  } else if (found.known.empty()) {
    read.lack = "the build option " + option;
  }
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

BuildOptions ReadOptions(const Profile& board, std::string_view options) {
  BuildOptions read{.non_uniform_groups = AllowsNonUniformGroups(options, board)};
  const std::vector<std::string> words = SplitOptions(options);
  for (size_t i = 0; i < words.size() && read.error.empty(); ++i) {
    std::string option = words[i];
    if (option.starts_with("-cl-std=CLC++") && HasExtension(board, "cl_ext_cxx_for_opencl") == true) {
      read.lack = "cl_ext_cxx_for_opencl";
      continue;
    }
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
    } else if (option == kRoundedDivision) {
      if (RoundsDivision(board) == false)
        read.error = fmt::format("{} is not supported: the device does not round these correctly", option);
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
    } else if (option.starts_with(kForbidTrait) && FromName<Trait>(option.substr(kForbidTrait.size()))) {
      read.forbidden_trait = FromName<Trait>(option.substr(kForbidTrait.size()));
    } else if (option == "-create-library" || option == "-enable-link-options") {
      read.error = fmt::format("'{}' is an option of clLinkProgram", option);
    } else if (AsVendorsOption(board, option).is_vendors) {
      ReadVendorsOption(board, option, read);
    } else if (std::ranges::count(kWithoutEffect, option) == 0) {
      read.error = fmt::format("unknown build option '{}'", option);
    }
  }
  return read;
}

BuildOptions ReadLinkOptions(const Profile& board, std::string_view options) {
  std::vector<std::string> words = SplitOptions(options);
  const bool creates_library = std::erase(words, "-create-library") > 0;
  const bool enables_options = std::erase(words, "-enable-link-options") > 0;
  BuildOptions read = ReadOptions(board, Join(words, " "));
  read.create_library = creates_library;
  if (enables_options && !creates_library) read.error = "-enable-link-options needs -create-library";
  for (const std::string& option : words) {
    if (std::ranges::count(kForLinking, option) == 0 && !option.starts_with("-kcheck-") &&
        !AsVendorsOption(board, option).is_vendors) {
      read.error = fmt::format("'{}' is no option of a link", option);
    }
  }
  return read;
}

}  // namespace kcheck::emulator
