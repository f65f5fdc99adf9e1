description: Vivante GC7000 (i.MX 8); the limits are from listings of the L and the XSVX
sources:
  - https://github.com/opencv/opencv/issues/13414
  - https://github.com/opencv/opencv/issues/11797
  - https://github.com/hughperkins/coriander/issues/78
assumed: [register_steps, preferred_work_group_size_multiple]
type: gpu
device_name: Vivante OpenCL Device GC7000L.6214.0000
platform: Vivante OpenCL Platform
platform_version: OpenCL 1.2 V6.2.4.p1.150331
vendor: Vivante Corporation
vendor_id: 0x564956
version: OpenCL 1.2
driver_version: OpenCL 1.2 V6.2.4.p1.150331
opencl_c_version: OpenCL C 1.2
profile: FULL_PROFILE
address_bits: 32
max_compute_units: 4
# CL_FP_INF_NAN, CL_FP_ROUND_TO_NEAREST and CL_FP_ROUND_TO_ZERO: denormals are flushed.
single_fp_config: 14
max_work_group_size: 1024
max_work_item_sizes: [1024, 1024, 1024]
local_mem_size: 32768
global_mem_size: 268435456
host_unified_memory: 1
queue_properties: 3  # Out of order, and profiling.
profiling_timer_resolution: 1000
preferred_work_group_size_multiple: 16
global_mem_cache_type: 2  # CL_READ_WRITE_CACHE
global_mem_cache_size: 8192
global_mem_cacheline_size: 64
mem_base_addr_align: 1024
max_constant_buffer_size: 65536
max_constant_args: 9
max_parameter_size: 1024
image_support: true
image2d_max_width: 8192
image2d_max_height: 8192
image3d_max_height: 8192
image3d_max_depth: 8192
max_read_image_args: 128
max_write_image_args: 8
max_samplers: 16
preferred_vector_width_char: 4
native_vector_width_char: 4
preferred_vector_width_short: 4
native_vector_width_short: 4
preferred_vector_width_int: 4
native_vector_width_int: 4
preferred_vector_width_long: 4
native_vector_width_long: 4
preferred_vector_width_half: 0
native_vector_width_half: 0
preferred_vector_width_float: 4
native_vector_width_float: 4
preferred_vector_width_double: 0
native_vector_width_double: 0
# The rule is not published. In the reports, a tiled product and an FFT are refused 256 and 135 work-items.
register_bytes: 16
register_steps:
  - {registers: 6, work_items: 1024}
  - {registers: 8, work_items: 512}
  - {registers: 10, work_items: 256}
  - {registers: 16, work_items: 128}
  - {registers: 32, work_items: 64}
registers_from: adreno-660  # The nearest of Mesa's compilers that counts in the same unit.
register_fit: [2.2, 0.27, 0.05]
family: [Vivante]
extensions:
  - cl_khr_byte_addressable_store
  - cl_khr_global_int32_base_atomics
  - cl_khr_global_int32_extended_atomics
  - cl_khr_local_int32_base_atomics
  - cl_khr_local_int32_extended_atomics
  - cl_khr_gl_sharing
