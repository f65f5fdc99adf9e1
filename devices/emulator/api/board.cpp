#include "devices/emulator/api/board.h"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>

#include "core/error.h"
#include "core/features.h"
#include "core/image_formats.h"
#include "core/launch_rules.h"
#include "core/profile_json.h"
#include "core/text.h"
#include "core/version.h"
#include "devices/emulator/api/image_formats.h"
#include "devices/emulator/api/lacks.h"
#include "devices/emulator/api/wanted_profile.h"

namespace kcheck::emulator::api {
namespace {

constexpr std::string_view kKhronosExtensions =
    "cl_khr_icd cl_khr_byte_addressable_store cl_khr_global_int32_base_atomics "
    "cl_khr_global_int32_extended_atomics cl_khr_local_int32_base_atomics "
    "cl_khr_local_int32_extended_atomics "
    "cl_khr_int64_base_atomics cl_khr_int64_extended_atomics cl_khr_fp16 cl_khr_fp64 cl_khr_3d_image_writes "
    "cl_khr_image2d_from_buffer cl_khr_depth_images cl_khr_srgb_image_writes cl_khr_subgroups "
    "cl_khr_subgroup_extended_types "
    "cl_khr_subgroup_non_uniform_vote cl_khr_subgroup_ballot cl_khr_subgroup_non_uniform_arithmetic "
    "cl_khr_subgroup_shuffle cl_khr_subgroup_shuffle_relative cl_khr_subgroup_clustered_reduce "
    "cl_khr_subgroup_rotate cl_khr_integer_dot_product cl_khr_extended_bit_ops cl_khr_create_command_queue "
    "cl_khr_suggested_local_work_size cl_khr_priority_hints cl_khr_throttle_hints";
// A profile that lists no extensions is not taken to have these.
constexpr std::string_view kRarerExtensions =
    "cl_ext_float_atomics cl_arm_non_uniform_work_group_size cl_arm_integer_dot_product_int8 "
    "cl_arm_integer_dot_product_accumulate_int8 cl_arm_integer_dot_product_accumulate_int16 "
    "cl_arm_integer_dot_product_accumulate_saturate_int8 cl_intel_subgroups cl_intel_subgroups_short "
    "cl_intel_subgroups_char cl_intel_subgroups_long cl_intel_required_subgroup_size "
    "cl_qcom_reqd_sub_group_size cl_qcom_subgroup_shuffle cl_qcom_dot_product8 cl_qcom_recordable_queues "
    "cl_khr_command_buffer";

constexpr int64_t kAllFloatModes = CL_FP_DENORM | CL_FP_INF_NAN | CL_FP_ROUND_TO_NEAREST |
                                   CL_FP_ROUND_TO_ZERO | CL_FP_ROUND_TO_INF | CL_FP_FMA;

bool Lists(const std::vector<std::string>& names, std::string_view name) {
  return std::ranges::find(names, name) != names.end();
}

Profile GenerousProfile() {
  Profile profile;
  profile.name = kEmulatorName;
  profile.version = "OpenCL 3.0 kcheck";
  profile.opencl_c_version = "OpenCL C 3.0 kcheck";
  profile.extensions = SplitWords(fmt::format("{} {}", kKhronosExtensions, kRarerExtensions));
  profile.single_fp_config = kAllFloatModes | CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT;
  profile.sub_group_sizes = {32, 1, 2, 4, 8, 16, 64, 128};
  // The last version whose functions have the parameters that Debian 12's headers and Arm's drivers give
  // them.
  profile.extension_versions = {{"cl_khr_command_buffer", "0.9.4"}};
  profile.platform_lists_extensions = true;
  profile.hints = {{"svm_capabilities", CL_DEVICE_SVM_COARSE_GRAIN_BUFFER | CL_DEVICE_SVM_FINE_GRAIN_BUFFER}};
  return profile;
}

Board BoardOfEnvironment() {
  RequireWayToReport();
  const std::string json = WantedProfile();
  return json.empty() ? Board() : Board(ProfileFromJson(json));
}

}  // namespace

Board::Board() : Board(GenerousProfile()) { generous_ = true; }

Board::Board(Profile given) : profile_(std::move(given)) {
  FillTexts();
  FillExtensions();
  FillLimits();
  FillCapabilities();
  FillFeatures();
  profile_.opencl_c_features = features_;
  FillImageFormats();
}

const Board& Board::Get() {
  static const Board* board = new Board(BoardOfEnvironment());
  return *board;
}

bool Board::Has(std::string_view extension) const { return Lists(extensions_, extension); }

bool Board::HasFeature(std::string_view feature) const {
  return Lists(features_, fmt::format("__opencl_c_{}", feature));
}

int64_t Board::Hint(const std::string& key, int64_t otherwise) const {
  const auto found = profile_.hints.find(key);
  return found != profile_.hints.end() ? found->second : otherwise;
}

size_t Board::PreferredMultiple() const {
  const int64_t width = has_sub_groups() ? profile_.sub_group_sizes[0] : 1;
  return std::max<int64_t>(1, Hint("preferred_work_group_size_multiple", width));
}

void Board::FillTexts() {
  Profile& board = profile_;
  const auto fill = [](std::string& text, std::string_view otherwise) {
    if (text.empty()) text = otherwise;
  };
  version_ = VersionNumber(board.version);
  if (version_ == 0) version_ = std::max(120, VersionNumber(board.opencl_c_version));
  const std::string number = fmt::format("{}.{}", version_ / 100, version_ / 10 % 10);
  // Programs parse "OpenCL 1.2 " with its last space.
  if (VersionNumber(board.version) == 0 || board.version == "OpenCL " + number)
    board.version = fmt::format("OpenCL {} ", number);
  fill(board.opencl_c_version, version_ < 120        ? "OpenCL C " + number
                               : version_ / 100 == 2 ? "OpenCL C 2.0"
                                                     : "OpenCL C 1.2");
  if (board.opencl_c_version.size() == std::size("OpenCL C 1.2") - 1) board.opencl_c_version += ' ';
  fill(board.device_name, board.name);
  fill(board.vendor, "kcheck");
  fill(board.platform, kEmulatorPlatform);
  fill(board.platform_version, board.version);
  if (board.platform_version.size() == std::size("OpenCL 1.2") - 1) board.platform_version += ' ';
  library_version_ = std::max(version_, VersionNumber(board.platform_version));
  fill(board.driver_version, Version());
  fill(board.profile, "FULL_PROFILE");
}

void Board::FillExtensions() {
  Profile& board = profile_;
  extensions_ = board.extensions.value_or(SplitWords(kKhronosExtensions));
  if (!board.extensions && board.is_embedded()) extensions_.emplace_back("cles_khr_int64");
  // Widths are a promise of sub-groups, where the list leaves that open.
  if (board.lacks && !board.sub_group_sizes.empty() && !Has("cl_khr_subgroups"))
    extensions_.emplace_back("cl_khr_subgroups");
  for (const std::string& name : board.lacks.value_or(std::vector<std::string>()))
    std::erase(extensions_, name);
  board.extensions = extensions_;
  board.lacks.reset();

  const bool as_feature = board.opencl_c_features && Lists(*board.opencl_c_features, "__opencl_c_subgroups");
  if (!as_feature && !Has("cl_khr_subgroups") && !Has("cl_intel_subgroups")) {
    board.sub_group_sizes.clear();
  } else if (board.sub_group_sizes.empty()) {
    board.sub_group_sizes = {32};
  } else {
    has_lockstep_ = !generous_;
  }
  for (const int64_t size : board.sub_group_sizes) {
    if (!IsSubGroupSize(size)) throw InputError(fmt::format("{} is no width of a sub-group", size));
  }
}

void Board::FillLimits() {
  Profile& board = profile_;
  const auto fill = [](std::optional<int64_t>& figure, int64_t otherwise) {
    return *(figure = figure.value_or(otherwise));
  };
  fill(board.type, CL_DEVICE_TYPE_GPU);
  const bool narrow = fill(board.address_bits, 64) == 32;
  fill(board.max_compute_units, 4);
  constexpr auto kLargestGroup = static_cast<int64_t>(kMaxWorkGroupSize);
  board.max_work_item_sizes.resize(3, fill(board.max_work_group_size, kLargestGroup));
  fill(board.local_mem_size, 4 << 20);
  const int64_t memory = narrow ? int64_t{1} << 31 : int64_t{sysconf(_SC_PHYS_PAGES)} * sysconf(_SC_PAGESIZE);
  const int64_t global = fill(board.global_mem_size, std::max(memory, board.max_mem_alloc_size.value_or(0)));
  fill(board.max_constant_buffer_size,
       std::min<int64_t>(fill(board.max_mem_alloc_size, global / 2), 64 << 20));
  fill(board.max_constant_args, 128);
  fill(board.max_parameter_size, 4096);
  board.mem_base_addr_align = BaseAlignmentBits(board);
  fill(board.single_fp_config, kAllFloatModes | CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT);
  fill(board.half_fp_config, Has("cl_khr_fp16") ? kAllFloatModes : 0);

  const int64_t images = fill(board.image_support, 1) != 0 ? 1 : 0;
  for (auto* size : {&board.image2d_max_width, &board.image2d_max_height}) fill(*size, images * 65536);
  for (auto* size : {&board.image3d_max_width, &board.image3d_max_height, &board.image3d_max_depth,
                     &board.image_max_array_size}) {
    fill(*size, images * 16384);
  }
  for (auto* count : {&board.max_read_image_args, &board.max_write_image_args, &board.max_samplers})
    fill(*count, images * 128);
  fill(board.image_max_buffer_size, images << 27);
  const bool over_buffers = images != 0 && (version_ / 100 == 2 || Has("cl_khr_image2d_from_buffer"));
  fill(board.image_pitch_alignment, over_buffers ? 1 : 0);
  fill(board.image_base_address_alignment, over_buffers ? 1 : 0);
}

void Board::FillCapabilities() {
  constexpr int64_t kQueueFlags = CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE | CL_QUEUE_PROFILING_ENABLE;
  queue_flags_ = Hint("queue_properties", kQueueFlags) & kQueueFlags;
  if (version_ >= 200 || Has("cl_arm_shared_virtual_memory"))
    svm_capabilities_ = Hint("svm_capabilities", CL_DEVICE_SVM_COARSE_GRAIN_BUFFER);
  // The emulator could not check a kernel that may reach all the host's memory.
  svm_capabilities_ &= ~cl_bitfield{CL_DEVICE_SVM_FINE_GRAIN_SYSTEM};
}

void Board::FillFeatures() {
  const Profile& board = profile_;
  if (board.opencl_c_features) {
    features_ = *board.opencl_c_features;
    return;
  }
  const auto add = [&](bool present, std::string_view names) {
    for (const std::string& name : SplitWords(present ? names : ""))
      features_.push_back("__opencl_c_" + name);
  };
  // An OpenCL 3.0 device that reports a later language than 1.2 has all that 2.0 had.
  const bool modern = VersionNumber(board.opencl_c_version) >= 200;
  add(!board.is_embedded() || board.address_bits == 64 || Has("cles_khr_int64"), "int64");
  add(Has("cl_khr_fp64"), "fp64");
  add(has_images(), "images");
  add(has_images() && Has("cl_khr_3d_image_writes"), "3d_image_writes");
  add(has_images() && modern, "read_write_images");
  add(Has("cl_khr_subgroups"), "subgroups");
  add(Has("cl_khr_integer_dot_product"),
      "integer_dot_product_input_4x8bit integer_dot_product_input_4x8bit_packed");
  for (const std::string space : {"global", "local"}) {
    const auto add_atomics = [&](bool present, std::string_view type, std::string_view operations) {
      for (const std::string& operation : SplitWords(operations))
        add(present && Has("cl_ext_float_atomics"),
            fmt::format("ext_{}_{}_atomic_{}", type, space, operation));
    };
    add_atomics(true, "fp32", "add min_max");
    add_atomics(Has("cl_khr_fp64"), "fp64", "add min_max");
    add_atomics(Has("cl_khr_fp16"), "fp16", "add min_max load_store");
  }
  add(modern,
      "generic_address_space program_scope_global_variables work_group_collective_functions "
      "atomic_order_acq_rel atomic_order_seq_cst atomic_scope_device atomic_scope_all_devices");
}

void Board::FillImageFormats() {
  if (!has_images()) return;
  if (const auto& listed = profile().image_formats) {
    for (const std::string& name : *listed) {
      const std::optional<ChannelCodes> codes = ParseImageFormat(name);
      if (!codes) throw InputError(fmt::format("'{}' is no image format", name));
      image_formats_.push_back({codes->order, codes->type});
    }
    return;
  }
  for (const cl_image_format& format : AllImageFormats()) {
    const cl_channel_order order = format.image_channel_order;
    if (order == CL_DEPTH && version_ / 100 != 2 && !Has("cl_khr_depth_images")) continue;
    if ((order > CL_DEPTH || format.image_channel_data_type == CL_UNORM_INT_101010_2) && version_ < 200)
      continue;
    image_formats_.push_back(format);
  }
}

}  // namespace kcheck::emulator::api
