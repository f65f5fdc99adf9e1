description: compile only, with Mesa's compiler for the Mali-G610
sources:
  - clinfo on Mesa 26.1.6's own driver, run over its drm-shim, with no board
compiler: {tool: mesa, target: mali-g610}
type: gpu
device_name: Mali-G610 MC4 (Panfrost)
# The driver reports 256, holds each axis to that, and lets any kernel have this.
max_work_group_size: 1024
max_work_item_sizes: [256, 256, 256]
register_steps: [{registers: 64, work_items: 1024}]
vendor: Arm
version: OpenCL 3.0
driver_version: 26.1.6
opencl_c_version: OpenCL C 1.2
profile: FULL_PROFILE
platform: rusticl
platform_version: OpenCL 3.0
address_bits: 64
local_mem_size: 32768
max_mem_alloc_size: 2147483647
max_constant_buffer_size: 67108864
max_constant_args: 16
max_parameter_size: 4096
image_support: true
image2d_max_width: 16384
image2d_max_height: 16384
image3d_max_width: 16384
image3d_max_height: 16384
image3d_max_depth: 16384
single_fp_config: 6
half_fp_config: 6
image_max_array_size: 2048
image_max_buffer_size: 134217727
image_pitch_alignment: 0
image_base_address_alignment: 0
max_read_image_args: 128
max_write_image_args: 64
max_samplers: 32
mem_base_addr_align: 4096
non_uniform_work_group_support: false
vendor_id: 5045
extensions: >-
  cl_khr_byte_addressable_store cl_khr_create_command_queue cl_khr_expect_assume cl_khr_extended_bit_ops
  cl_khr_extended_versioning cl_khr_global_int32_base_atomics cl_khr_global_int32_extended_atomics
  cl_khr_il_program cl_khr_local_int32_base_atomics cl_khr_local_int32_extended_atomics
  cl_khr_integer_dot_product cl_khr_spirv_no_integer_wrap_decoration cl_khr_spirv_queries
  cl_khr_suggested_local_work_size cl_ext_immutable_memory_objects cl_khr_spirv_linkonce_odr cl_khr_fp16
  cl_khr_kernel_clock cl_khr_3d_image_writes cl_khr_depth_images cl_ext_image_unorm_int_2_101010
  cl_khr_priority_hints
opencl_c_features: >-
  __opencl_c_integer_dot_product_input_4x8bit __opencl_c_integer_dot_product_input_4x8bit_packed
  __opencl_c_int64 __opencl_c_kernel_clock_scope_device __opencl_c_kernel_clock_scope_sub_group
  __opencl_c_images __opencl_c_read_write_images __opencl_c_3d_image_writes
  __opencl_c_ext_image_unorm_int_2_101010
