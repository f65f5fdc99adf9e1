#include "devices/front_end/dialect_names.h"

#include <fnmatch.h>

#include <algorithm>
#include <array>

#include "core/text.h"

namespace kcheck {
namespace {

// Both are patterns, and `names` has several.
struct BuiltIns {
  const char* extension;
  std::string_view names;
};

constexpr auto kBuiltIns = std::to_array<BuiltIns>({
    {"cl_amd_media_ops",
     "amd_pack amd_unpack[0-3] amd_bitalign amd_bytealign amd_lerp amd_sad amd_sad4 amd_sadhi"},
    {"cl_amd_media_ops2", "amd_bf[em] amd_max3 amd_median3 amd_min3 amd_mqsad amd_[mq]sad amd_sad[dw]"},
    {"cl_arm_controlled_kernel_termination", "arm_terminate_kernel ARM_TERMINATION_*"},
    {"cl_arm_core_id", "arm_get_core_id"},
    {"cl_arm_matrix_multiply", "arm_matrix_multiply*"},
    {"cl_ext_atomic_counters_32", "counter32_t"},
    {"cl_img_bitwise_ops", "img_bit_interleave"},
    {"cl_img_matrix_multiply", "img_dot_interleaved* img_matmul_*"},
    {"cl_img_memory_management", "img_cache_flush* img_cache_invalidate img_fence img_load img_store"},
    {"cl_img_swap_ops", "img_swap_[xy]"},
    {"cl_intel_bfloat16_conversions", "intel_convert_*bfloat16*"},
    {"cl_intel_device_side_avc_motion_estimation", "intel_sub_group_avc_* CLK_AVC_*_INTEL"},
    {"cl_intel_media_block_io", "intel_sub_group_media_block_*"},
    {"cl_intel_split_work_group_barrier", "intel_work_group_barrier_*"},
    {"cl_intel_subgroup_2d_block_io", "intel_sub_group_2d_block_*"},
    {"cl_intel_subgroup_buffer_prefetch", "intel_sub_group_block_prefetch_*"},
    {"cl_intel_subgroup_*matrix_multiply_accumulate*", "intel_sub_group_*_matrix_mad_k*"},
    {"cl_intel_subgroup_local_block_io", "intel_sub_group_block_read* intel_sub_group_block_write*"},
    // The dialect has these, but not for images that are both read and written.
    {"cl_intel_subgroups",
     "intel_sub_group_block_read intel_sub_group_block_read[248] intel_sub_group_block_write "
     "intel_sub_group_block_write[248]"},
    {"cl_intel_tensor_float32_conversions", "intel_convert_tfloat32*"},
    {"cl_qcom_accelerated_image_ops",
     "qcom_block_match_s[as]d* qcom_box_filter_image* qcom_convolve_image* qcom_weight_image_t"},
    {"cl_qcom_bfloat16_product", "qcom_mad32_bf16"},
    {"cl_qcom_bitreverse", "qcom_bitreverse"},
    {"cl_qcom_filter_bicubic", "QCOM_CLK_FILTER_BICUBIC"},
    {"cl_qcom_subgroup_shuffle",
     "qcom_sub_group_shuffle_up qcom_sub_group_shuffle_down qcom_sub_group_shuffle_rotate_* "
     "qcom_sub_group_shuffle_width_modes_t"},
    {"cl_qcom_vector_image_ops", "qcom_read_image*_[24]x[12]* qcom_write_image*_[234]x[12]*"},
    // Runtimes use these on Adrenos without asking for an extension.
    {"cl_qcom_*",
     "qcom_coop_mat* CLK_COOPERATIVE_MATRIX_*_QCOM qcom_get_physical_* qcom_sub_group_constant_load* "
     "char32 uchar32 short32 ushort32 int32 uint32 half32 float32"},
});

}  // namespace

bool IsBoardsBuiltIn(const Profile& board, const std::string& name) {
  const std::vector<std::string> listed = board.extensions.value_or(std::vector<std::string>{});
  return std::ranges::any_of(kBuiltIns, [&](const BuiltIns& row) {
    const auto is_name = [&](const std::string& pattern) {
      return fnmatch(pattern.c_str(), name.c_str(), 0) == 0;
    };
    const auto is_extension = [&](const std::string& has) {
      return fnmatch(row.extension, has.c_str(), 0) == 0;
    };
    // The generous device stands for any board.
    return std::ranges::any_of(SplitWords(row.names), is_name) &&
           (board.name == kEmulatorName || std::ranges::any_of(listed, is_extension));
  });
}

std::optional<bool> RoundsDivision(const Profile& board) {
  constexpr int64_t kBit = 128;  // CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT
  return board.single_fp_config ? std::optional((*board.single_fp_config & kBit) != 0) : std::nullopt;
}

}  // namespace kcheck
