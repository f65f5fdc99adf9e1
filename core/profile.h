// What a device says of itself, or what a profile says of a board. Names are the CL_DEVICE_* queries'.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace kcheck {

// A kernel of up to `registers` registers runs in work-groups of up to `work_items`.
struct RegisterStep {
  int64_t registers = 0;
  int64_t work_items = 0;
};

// A vendor's compiler that runs without the device.
struct OfflineCompiler {
  std::string tool;    // ptxas, amdgcn, ocloc or mesa; empty for `command`.
  std::string target;  // sm_90, gfx900, tgllp.
  std::vector<std::string> command;
  std::string folder;   // Where the command runs.
  std::string install;  // What to tell a user who lacks it.
  // It only adds to the prediction where it is installed, and tests still run on the CPU.
  bool optional = false;
};

constexpr bool IsSubGroupSize(int64_t size) { return size >= 1 && size <= 128 && (size & (size - 1)) == 0; }

// The emulator as a generous device.
inline constexpr std::string_view kEmulatorName = "emulator";
inline constexpr std::string_view kEmulatorPlatform = "kcheck emulator";

struct Profile {
  std::string name;
  std::string device_name;  // What the board calls itself, where that is not `name`.
  std::string platform;
  std::string platform_version;
  std::string vendor;
  std::string version;  // "OpenCL 1.2 ..."
  std::string driver_version;
  std::string opencl_c_version;  // "OpenCL C 1.2 ..."
  std::string profile;           // FULL_PROFILE or EMBEDDED_PROFILE

  // A figure that is left out is unknown, not unlimited.
  std::optional<int64_t> type;
  std::optional<int64_t> address_bits;
  std::optional<int64_t> max_compute_units;
  std::optional<int64_t> max_work_group_size;
  std::optional<int64_t> local_mem_size;
  std::optional<int64_t> global_mem_size;
  std::optional<int64_t> max_mem_alloc_size;
  std::optional<int64_t> max_constant_buffer_size;
  std::optional<int64_t> max_constant_args;
  std::optional<int64_t> max_parameter_size;
  std::optional<int64_t> image_support;
  std::optional<int64_t> image2d_max_width;
  std::optional<int64_t> image2d_max_height;
  std::optional<int64_t> image3d_max_width;
  std::optional<int64_t> image3d_max_height;
  std::optional<int64_t> image3d_max_depth;
  std::optional<int64_t> single_fp_config;
  std::optional<int64_t> half_fp_config;
  std::optional<int64_t> image_max_array_size;
  std::optional<int64_t> image_max_buffer_size;
  std::optional<int64_t> image_pitch_alignment;         // In pixels.
  std::optional<int64_t> image_base_address_alignment;  // In pixels.
  std::optional<int64_t> max_read_image_args;
  std::optional<int64_t> max_write_image_args;
  std::optional<int64_t> max_samplers;
  std::optional<int64_t> mem_base_addr_align;  // In bits.
  std::optional<int64_t> registers_per_block_nv;
  std::optional<int64_t> max_work_group_size_amd;  // For a kernel with a reqd_work_group_size.
  std::optional<int64_t> non_uniform_work_group_support;
  std::vector<int64_t> max_work_item_sizes;
  std::optional<std::vector<std::string>> extensions;
  std::map<std::string, int64_t> hints;  // By the keys of kHintQueries.

  // What follows comes from profile files and clinfo only.
  // The first is the width of a kernel that requires none. Empty where unknown, or with no sub-groups.
  std::vector<int64_t> sub_group_sizes;
  std::optional<std::vector<std::string>> opencl_c_features;  // Of OpenCL C 3.0: "__opencl_c_images".
  std::optional<std::vector<std::string>> image_formats;      // "RGBA/HALF_FLOAT"
  std::map<std::string, std::string> extension_versions;      // "0.9.4", by name.
  bool platform_lists_extensions = false;                     // All of the device's, as Arm's does.
  // With this list, `extensions` is partial: those in neither are unknown.
  std::optional<std::vector<std::string>> lacks;
  std::string description;
  std::vector<std::string> sources;
  std::vector<std::string> assumed;  // Keys whose figures are not from this very device.
  int64_t register_bytes = 4;
  std::vector<RegisterStep> register_steps;  // By rising registers. Past the last, the compiler spills.
  std::string registers_from;  // The GPU of Mesa's whose compiler counts its registers: "mali-t860".
  // Without that compiler, its registers are this constant plus these shares of LLVM's counts.
  std::vector<double> register_fit;
  std::vector<std::string> family;  // Patterns for the names of other devices that have the same rule.
  std::optional<int64_t> watchdog_milliseconds;  // The longest that the driver lets one launch run.
  std::optional<int64_t> peak_megaflops;
  std::optional<OfflineCompiler> compiler;

  bool is_cpu() const { return (type.value_or(0) & 2) != 0; }  // CL_DEVICE_TYPE_CPU
  bool is_gpu() const { return (type.value_or(0) & 4) != 0; }  // CL_DEVICE_TYPE_GPU
  bool is_embedded() const { return profile == "EMBEDDED_PROFILE"; }
};

template <typename Field>
struct DeviceQuery {
  std::string_view key;
  uint32_t code;  // cl_device_info
  Field Profile::*field;
};

inline constexpr auto kTextQueries = std::to_array<DeviceQuery<std::string>>({
    {"name", 0x102B, &Profile::name},
    {"vendor", 0x102C, &Profile::vendor},
    {"version", 0x102F, &Profile::version},
    {"driver_version", 0x102D, &Profile::driver_version},
    {"opencl_c_version", 0x103D, &Profile::opencl_c_version},
    {"profile", 0x102E, &Profile::profile},
});

inline constexpr auto kNumberQueries = std::to_array<DeviceQuery<std::optional<int64_t>>>({
    {"type", 0x1000, &Profile::type},
    {"address_bits", 0x100D, &Profile::address_bits},
    {"max_compute_units", 0x1002, &Profile::max_compute_units},
    {"max_work_group_size", 0x1004, &Profile::max_work_group_size},
    {"local_mem_size", 0x1023, &Profile::local_mem_size},
    {"global_mem_size", 0x101F, &Profile::global_mem_size},
    {"max_mem_alloc_size", 0x1010, &Profile::max_mem_alloc_size},
    {"max_constant_buffer_size", 0x1020, &Profile::max_constant_buffer_size},
    {"max_constant_args", 0x1021, &Profile::max_constant_args},
    {"max_parameter_size", 0x1017, &Profile::max_parameter_size},
    {"image_support", 0x1016, &Profile::image_support},
    {"image2d_max_width", 0x1011, &Profile::image2d_max_width},
    {"image2d_max_height", 0x1012, &Profile::image2d_max_height},
    {"image3d_max_width", 0x1013, &Profile::image3d_max_width},
    {"image3d_max_height", 0x1014, &Profile::image3d_max_height},
    {"image3d_max_depth", 0x1015, &Profile::image3d_max_depth},
    {"single_fp_config", 0x101B, &Profile::single_fp_config},
    {"half_fp_config", 0x1033, &Profile::half_fp_config},
    {"image_max_array_size", 0x1041, &Profile::image_max_array_size},
    {"image_max_buffer_size", 0x1040, &Profile::image_max_buffer_size},
    {"image_pitch_alignment", 0x104A, &Profile::image_pitch_alignment},
    {"image_base_address_alignment", 0x104B, &Profile::image_base_address_alignment},
    {"max_read_image_args", 0x100E, &Profile::max_read_image_args},
    {"max_write_image_args", 0x100F, &Profile::max_write_image_args},
    {"max_samplers", 0x1018, &Profile::max_samplers},
    {"mem_base_addr_align", 0x1019, &Profile::mem_base_addr_align},
    {"registers_per_block_nv", 0x4002, &Profile::registers_per_block_nv},
    {"max_work_group_size_amd", 0x4031, &Profile::max_work_group_size_amd},
    {"non_uniform_work_group_support", 0x1065, &Profile::non_uniform_work_group_support},
});

// Figures that are no device's queries.
inline constexpr auto kOtherNumbers =
    std::to_array<std::pair<std::string_view, std::optional<int64_t> Profile::*>>({
        {"watchdog_milliseconds", &Profile::watchdog_milliseconds},
        {"peak_megaflops", &Profile::peak_megaflops},
    });

// Texts that are no device's queries.
inline constexpr auto kOtherTexts = std::to_array<std::pair<std::string_view, std::string Profile::*>>({
    {"device_name", &Profile::device_name},
    {"platform", &Profile::platform},
    {"platform_version", &Profile::platform_version},
    {"registers_from", &Profile::registers_from},
});

// Figures that limit no job, but by which programs choose and tune their kernels.
struct HintQuery {
  std::string_view key;
  uint32_t code;
};
inline constexpr auto kHintQueries = std::to_array<HintQuery>({
    {"vendor_id", 0x1001},
    {"max_clock_frequency", 0x100C},
    {"global_mem_cache_type", 0x101C},
    {"global_mem_cacheline_size", 0x101D},
    {"global_mem_cache_size", 0x101E},
    {"local_mem_type", 0x1022},
    {"host_unified_memory", 0x1035},
    {"profiling_timer_resolution", 0x1025},
    {"queue_properties", 0x102A},
    {"svm_capabilities", 0x1053},
    {"preferred_work_group_size_multiple", 0x1067},
    {"preferred_vector_width_char", 0x1006},
    {"preferred_vector_width_short", 0x1007},
    {"preferred_vector_width_int", 0x1008},
    {"preferred_vector_width_long", 0x1009},
    {"preferred_vector_width_float", 0x100A},
    {"preferred_vector_width_double", 0x100B},
    {"preferred_vector_width_half", 0x1034},
    {"native_vector_width_char", 0x1036},
    {"native_vector_width_short", 0x1037},
    {"native_vector_width_int", 0x1038},
    {"native_vector_width_long", 0x1039},
    {"native_vector_width_float", 0x103A},
    {"native_vector_width_double", 0x103B},
    {"native_vector_width_half", 0x103C},
});

}  // namespace kcheck
