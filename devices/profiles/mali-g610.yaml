description: Arm Mali-G610 (RK3588), which reports itself as Mali-LODX r0p0
sources:
  - https://github.com/bbaranoff/OrangePi5-OpenCL
  - Mesa's Panfrost driver, for the register rule
  - Arm's kernel driver (mali_kbase_config_defaults.h), for the watchdog
assumed: [peak_megaflops]
type: gpu
device_name: Mali-LODX r0p0
platform: ARM Platform
platform_version: OpenCL 2.1 v1.g6p0-01eac0.efb75e2978d783a80fe78be1bfb0efc1
vendor: ARM
vendor_id: 0xa8670000
version: OpenCL 2.1 v1.g6p0-01eac0.efb75e2978d783a80fe78be1bfb0efc1
driver_version: "2.1"
opencl_c_version: OpenCL C 2.0 v1.g6p0-01eac0.efb75e2978d783a80fe78be1bfb0efc1
profile: FULL_PROFILE
address_bits: 64
max_compute_units: 4
max_clock_frequency: 1000
single_fp_config: 63
half_fp_config: 63
sub_group_sizes: [16]
max_work_group_size: 1024
max_work_item_sizes: [1024, 1024, 1024]
local_mem_size: 32768
local_mem_type: 2  # CL_GLOBAL
# All three are the memory of the board in the listing.
global_mem_size: 8055664640
max_mem_alloc_size: 8055664640
max_constant_buffer_size: 8055664640
host_unified_memory: 1
svm_capabilities: 1  # Coarse-grained buffers.
queue_properties: 3  # Out of order, and profiling.
profiling_timer_resolution: 1000
global_mem_cache_type: 2  # CL_READ_WRITE_CACHE
global_mem_cache_size: 1048576
global_mem_cacheline_size: 64
mem_base_addr_align: 1024
max_constant_args: 128
max_parameter_size: 1024
image_support: true
image2d_max_width: 65536
image2d_max_height: 65536
image3d_max_width: 65536
image3d_max_height: 65536
image3d_max_depth: 65536
image_max_array_size: 2048
image_max_buffer_size: 65536
image_pitch_alignment: 64
image_base_address_alignment: 32
max_read_image_args: 128
max_write_image_args: 64
max_samplers: 16
preferred_vector_width_char: 16
native_vector_width_char: 4
preferred_vector_width_short: 8
native_vector_width_short: 2
preferred_vector_width_int: 4
native_vector_width_int: 1
preferred_vector_width_long: 2
native_vector_width_long: 1
preferred_vector_width_half: 8
native_vector_width_half: 2
preferred_vector_width_float: 4
native_vector_width_float: 1
preferred_vector_width_double: 0
native_vector_width_double: 0
# A core has 65,536 registers, which is enough for the largest work-group of any kernel.
register_steps: [{registers: 64, work_items: 1024}]
registers_from: mali-g610
register_fit: [8.8, 1.08, 0.2]  # The Adreno's, in words.
family: ["Mali-G[6-9][0-9][0-9]", Mali-LODX, Immortalis]
watchdog_milliseconds: 5000
peak_megaflops: 512000
platform_lists_extensions: true
extension_versions: {cl_arm_scheduling_controls: 0.3.0}
extensions: >-
  cl_khr_byte_addressable_store cl_khr_global_int32_base_atomics cl_khr_global_int32_extended_atomics
  cl_khr_local_int32_base_atomics cl_khr_local_int32_extended_atomics cl_khr_3d_image_writes
  cl_khr_int64_base_atomics cl_khr_int64_extended_atomics cl_khr_fp16 cl_khr_icd cl_khr_egl_image
  cl_khr_image2d_from_buffer cl_khr_depth_images cl_khr_subgroups cl_khr_subgroup_extended_types
  cl_khr_subgroup_non_uniform_vote cl_khr_subgroup_ballot cl_khr_il_program cl_khr_priority_hints
  cl_khr_create_command_queue cl_khr_spirv_no_integer_wrap_decoration cl_khr_extended_versioning
  cl_khr_device_uuid cl_arm_core_id cl_arm_printf cl_arm_non_uniform_work_group_size cl_arm_import_memory
  cl_arm_import_memory_dma_buf cl_arm_import_memory_host cl_arm_integer_dot_product_int8
  cl_arm_integer_dot_product_accumulate_int8 cl_arm_integer_dot_product_accumulate_saturate_int8
  cl_arm_scheduling_controls cl_arm_controlled_kernel_termination cl_ext_cxx_for_opencl
