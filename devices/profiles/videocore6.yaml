description: Broadcom VideoCore VI (Raspberry Pi 4) with Mesa's Rusticl
sources:
  - clinfo on Mesa 26.1.6's own V3D 4.2 driver, run over its drm-shim, with no board
# The driver reports the host's memory, so the size of global memory is left out.
assumed: [svm_capabilities]
type: gpu
device_name: V3D 4.2.14.0
vendor: Broadcom
version: OpenCL 3.0
driver_version: 26.1.6
opencl_c_version: OpenCL C 1.2
profile: EMBEDDED_PROFILE
platform: rusticl
platform_version: OpenCL 3.0
address_bits: 32
max_compute_units: 1
max_work_group_size: 256
local_mem_size: 32768
max_mem_alloc_size: 1073741824
max_constant_buffer_size: 67108864
max_constant_args: 16
max_parameter_size: 4096
image_support: false
single_fp_config: 6
mem_base_addr_align: 4096
global_mem_cache_type: 0
host_unified_memory: 1
svm_capabilities: 0
local_mem_type: 2
native_vector_width_char: 1
native_vector_width_double: 0
native_vector_width_float: 1
native_vector_width_half: 0
native_vector_width_int: 1
native_vector_width_long: 0
native_vector_width_short: 1
preferred_vector_width_char: 1
preferred_vector_width_double: 0
preferred_vector_width_float: 1
preferred_vector_width_half: 0
preferred_vector_width_int: 1
preferred_vector_width_long: 0
preferred_vector_width_short: 1
vendor_id: 0x14e4
max_work_item_sizes: [256, 256, 256]
# The driver reports 256, but gives a kernel 16 work-items for each of its four threads, or of two.
register_steps: [{registers: 32, work_items: 64}, {registers: 64, work_items: 32}]
registers_from: v3d
family: [V3D]
non_uniform_work_group_support: false
extensions: >-
  cl_khr_byte_addressable_store cl_khr_create_command_queue cl_khr_expect_assume cl_khr_extended_bit_ops
  cl_khr_extended_versioning cl_khr_global_int32_base_atomics cl_khr_global_int32_extended_atomics
  cl_khr_il_program cl_khr_local_int32_base_atomics cl_khr_local_int32_extended_atomics
  cl_khr_integer_dot_product cl_khr_spirv_no_integer_wrap_decoration cl_khr_spirv_queries
  cl_khr_suggested_local_work_size cl_ext_immutable_memory_objects cl_khr_spirv_linkonce_odr
opencl_c_features: >-
  __opencl_c_integer_dot_product_input_4x8bit __opencl_c_integer_dot_product_input_4x8bit_packed
