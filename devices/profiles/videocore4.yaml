description: Broadcom VideoCore IV (Raspberry Pi 1 to 3) with VC4CL
sources:
  - https://github.com/doe300/VC4CL (the answers in src/Device.cpp, at b5a6097)
  - https://github.com/beagle-dev/beagle-lib/issues/157
assumed: [global_mem_size, max_mem_alloc_size, local_mem_size, max_constant_buffer_size]
type: gpu
device_name: VideoCore IV GPU
platform: OpenCL for the Raspberry Pi VideoCore IV GPU
platform_version: OpenCL 1.2 VC4CL 0.4.9999
vendor: Broadcom
vendor_id: 0x14e4
version: OpenCL 1.2 VC4CL 0.4.9999
driver_version: 0.4.9999
opencl_c_version: OpenCL C 1.2
profile: EMBEDDED_PROFILE
address_bits: 32
max_compute_units: 1
max_clock_frequency: 300
single_fp_config: 8  # CL_FP_ROUND_TO_ZERO
max_work_group_size: 12
max_work_item_sizes: [12, 12, 12]
# The GPU's share of memory, gpu_mem in config.txt, here 64 MiB. One allocation may take half.
global_mem_size: 67108864
max_mem_alloc_size: 33554432
local_mem_size: 67108864
max_constant_buffer_size: 67108864
local_mem_type: 2  # CL_GLOBAL
host_unified_memory: 1
queue_properties: 2  # Profiling, and no queue that is out of order.
global_mem_cache_type: 2  # CL_READ_WRITE_CACHE
global_mem_cache_size: 32768
global_mem_cacheline_size: 64
mem_base_addr_align: 512
max_constant_args: 32  # 64 in some releases.
max_parameter_size: 256
image_support: false
preferred_vector_width_char: 16
native_vector_width_char: 16
preferred_vector_width_short: 16
native_vector_width_short: 16
preferred_vector_width_int: 16
native_vector_width_int: 16
preferred_vector_width_long: 0
native_vector_width_long: 0
preferred_vector_width_half: 0
native_vector_width_half: 0
preferred_vector_width_float: 16
native_vector_width_float: 16
preferred_vector_width_double: 0
native_vector_width_double: 0
watchdog_milliseconds: 30000  # At the least; VC4CL allows a second for each work-group.
compiler:
  command: [vc4c, --quiet, --log, /dev/null, --bin, "${OPTIONS}", -o, "${OUTPUT}", "${SOURCE}"]
  install: build https://github.com/doe300/VC4C, and put it on PATH
  optional: true
extensions: >-
  cl_khr_global_int32_base_atomics cl_khr_global_int32_extended_atomics cl_khr_local_int32_base_atomics
  cl_khr_local_int32_extended_atomics cl_khr_byte_addressable_store cl_nv_pragma_unroll cl_arm_core_id
  cl_ext_atomic_counters_32 cl_khr_initialize_memory cl_arm_integer_dot_product_int8
  cl_arm_integer_dot_product_accumulate_int8 cl_arm_integer_dot_product_accumulate_int16
  cl_arm_integer_dot_product_accumulate_saturate_int8 cl_khr_expect_assume cl_khr_il_program cl_khr_spir
  cl_khr_create_command_queue cl_altera_device_temperature cl_altera_live_object_tracking cl_khr_icd
  cl_khr_extended_versioning cl_khr_spirv_no_integer_wrap_decoration cl_khr_suggested_local_work_size
  cl_vc4cl_performance_counters
