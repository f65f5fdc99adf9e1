description: compile only, with Mesa's compiler for the Mali-T860
sources:
  - clinfo on Mesa 25.0.7's own driver, run over its drm-shim, with no board
compiler: {tool: mesa, target: mali-t860}
type: gpu
device_name: Mali-T860 (Panfrost)
# The driver reports 128, holds each axis to that, and lets a light kernel have this.
max_work_group_size: 256
max_work_item_sizes: [128, 128, 128]
vendor: Arm
version: OpenCL 3.0
driver_version: 25.0.7
opencl_c_version: OpenCL C 1.2
profile: FULL_PROFILE
platform: rusticl
platform_version: OpenCL 3.0
address_bits: 64
local_mem_size: 32768
max_mem_alloc_size: 2147483648
max_constant_buffer_size: 67108864
max_constant_args: 16
max_parameter_size: 4096
image_support: true
image2d_max_width: 32768
image2d_max_height: 32768
image3d_max_width: 32768
image3d_max_height: 32768
image3d_max_depth: 32768
single_fp_config: 6
half_fp_config: 6
image_max_array_size: 2048
image_max_buffer_size: 65536
image_pitch_alignment: 0
image_base_address_alignment: 0
max_read_image_args: 128
max_write_image_args: 64
max_samplers: 32
mem_base_addr_align: 4096
non_uniform_work_group_support: false
vendor_id: 0
register_bytes: 16
register_steps: [{registers: 4, work_items: 256}, {registers: 8, work_items: 128}, {registers: 16, work_items: 64}]
extensions: >-
  cl_khr_byte_addressable_store cl_khr_create_command_queue cl_khr_expect_assume cl_khr_extended_versioning
  cl_khr_global_int32_base_atomics cl_khr_global_int32_extended_atomics cl_khr_il_program
  cl_khr_local_int32_base_atomics cl_khr_local_int32_extended_atomics cl_khr_integer_dot_product
  cl_khr_spirv_no_integer_wrap_decoration cl_khr_suggested_local_work_size cl_khr_fp16 cl_khr_3d_image_writes
  cl_khr_depth_images
opencl_c_features: >-
  __opencl_c_integer_dot_product_input_4x8bit __opencl_c_integer_dot_product_input_4x8bit_packed
  __opencl_c_int64 __opencl_c_images __opencl_c_read_write_images __opencl_c_3d_image_writes
