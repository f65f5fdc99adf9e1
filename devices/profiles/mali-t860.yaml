description: Arm Mali-T860 (RK3399), driver r14p0
sources:
  - https://github.com/plaidml/plaidml/issues/182
  - https://github.com/plaidml/plaidml/issues/39
  - https://github.com/stripe/stripe-terminal-android/issues/185 (driver r18p0), for memory, alignment and vectors
  - https://github.com/plaidml/plaidml/issues/227, a T628, for the preferred multiple
  - Mesa's Panfrost driver, for the register rule
  - Arm's kernel driver (mali_kbase_config_defaults.h), for the watchdog
assumed: [peak_megaflops, preferred_work_group_size_multiple, platform_lists_extensions]
type: gpu
device_name: Mali-T860
platform: ARM Platform
platform_version: OpenCL 1.2 v1.r14p0-01rel0-git(966ed26).f44c85cb3d2ceb87e8be88e7592755c3
vendor: ARM
vendor_id: 0x08602000
version: OpenCL 1.2 v1.r14p0-01rel0-git(966ed26).f44c85cb3d2ceb87e8be88e7592755c3
driver_version: "1.2"
opencl_c_version: OpenCL C 1.2 v1.r14p0-01rel0-git(966ed26).f44c85cb3d2ceb87e8be88e7592755c3
profile: FULL_PROFILE
address_bits: 64
max_compute_units: 4
max_work_group_size: 256
max_work_item_sizes: [256, 256, 256]
preferred_work_group_size_multiple: 4
queue_properties: 3  # Out of order, and profiling.
profiling_timer_resolution: 1000
platform_lists_extensions: true
local_mem_size: 32768
# On a board of 4 GiB. One allocation may take a quarter.
global_mem_size: 4022419456
max_mem_alloc_size: 1005604864
global_mem_cache_type: 2  # CL_READ_WRITE_CACHE
global_mem_cache_size: 262144
global_mem_cacheline_size: 64
mem_base_addr_align: 1024
max_constant_buffer_size: 65536
max_constant_args: 8
max_parameter_size: 1024
image_support: true
image2d_max_width: 65536
image2d_max_height: 65536
image3d_max_width: 65536
image3d_max_height: 65536
image3d_max_depth: 65536
image_max_array_size: 2048
image_max_buffer_size: 65536
image_pitch_alignment: 16
image_base_address_alignment: 32
max_read_image_args: 128
max_write_image_args: 8
max_samplers: 16
preferred_vector_width_char: 16
native_vector_width_char: 16
preferred_vector_width_short: 8
native_vector_width_short: 8
preferred_vector_width_int: 4
native_vector_width_int: 4
preferred_vector_width_long: 2
native_vector_width_long: 2
preferred_vector_width_half: 8
native_vector_width_half: 8
preferred_vector_width_float: 4
native_vector_width_float: 4
preferred_vector_width_double: 2
native_vector_width_double: 2
register_bytes: 16
register_steps:
  - {registers: 4, work_items: 256}
  - {registers: 8, work_items: 128}
  - {registers: 16, work_items: 64}
registers_from: mali-t860
register_fit: [1.6, 0.16, 0.08]
family: ["Mali-T[0-9][0-9][0-9]"]
watchdog_milliseconds: 5000
peak_megaflops: 109000
extensions:
  - cl_khr_byte_addressable_store
  - cl_khr_global_int32_base_atomics
  - cl_khr_global_int32_extended_atomics
  - cl_khr_local_int32_base_atomics
  - cl_khr_local_int32_extended_atomics
  - cl_khr_3d_image_writes
  - cl_khr_fp16
  - cl_khr_fp64
  - cl_khr_int64_base_atomics
  - cl_khr_int64_extended_atomics
  - cl_khr_gl_sharing
  - cl_khr_icd
  - cl_khr_egl_event
  - cl_khr_egl_image
  - cl_khr_image2d_from_buffer
  - cl_arm_core_id
  - cl_arm_printf
  - cl_arm_thread_limit_hint
  - cl_arm_non_uniform_work_group_size
  - cl_arm_import_memory
