description: compile only, with clang's amdgcn target, for AMD Radeon graphics in Ryzen 4000 and 5000
sources:
  - https://github.com/husmen/DepthZNCC (clinfo.md, on Windows)
compiler: {tool: amdgcn, target: gfx90c}
type: gpu
device_name: gfx90c
vendor: Advanced Micro Devices, Inc.
version: OpenCL 2.0 AMD-APP (3516.0)
driver_version: 3516.0 (PAL,HSAIL)
opencl_c_version: OpenCL C 2.0
profile: FULL_PROFILE
platform: AMD Accelerated Parallel Processing
platform_version: OpenCL 2.1 AMD-APP (3516.0)
address_bits: 64
max_compute_units: 8
max_work_group_size: 256
max_work_group_size_amd: 1024  # As max_work_item_sizes shows.
register_steps: [{registers: 64, work_items: 1024}, {registers: 128, work_items: 512}, {registers: 256, work_items: 256}]
family: ["gfx[16-9]*"]
local_mem_size: 32768
global_mem_size: 12980584448
max_mem_alloc_size: 10577156505
max_constant_buffer_size: 10577156505
max_constant_args: 8
max_parameter_size: 1024
image_support: true
image2d_max_width: 16384
image2d_max_height: 16384
image3d_max_width: 2048
image3d_max_height: 2048
image3d_max_depth: 2048
single_fp_config: 62
max_read_image_args: 128
max_write_image_args: 64
max_samplers: 16
mem_base_addr_align: 2048
global_mem_cache_size: 16384
global_mem_cache_type: 2
global_mem_cacheline_size: 64
host_unified_memory: 1
local_mem_type: 1
max_clock_frequency: 2000
native_vector_width_char: 4
native_vector_width_double: 1
native_vector_width_float: 1
native_vector_width_int: 1
native_vector_width_long: 1
native_vector_width_short: 2
preferred_vector_width_char: 4
preferred_vector_width_double: 1
preferred_vector_width_float: 1
preferred_vector_width_int: 1
preferred_vector_width_long: 1
preferred_vector_width_short: 2
vendor_id: 0x1002
max_work_item_sizes: [1024, 1024, 1024]
extensions: >-
  cl_khr_fp64 cl_amd_fp64 cl_khr_global_int32_base_atomics cl_khr_global_int32_extended_atomics
  cl_khr_local_int32_base_atomics cl_khr_local_int32_extended_atomics cl_khr_int64_base_atomics
  cl_khr_int64_extended_atomics cl_khr_3d_image_writes cl_khr_byte_addressable_store cl_khr_fp16
  cl_khr_gl_sharing cl_amd_device_attribute_query cl_amd_vec3 cl_amd_printf cl_amd_media_ops
  cl_amd_media_ops2 cl_amd_popcnt cl_khr_d3d10_sharing cl_khr_d3d11_sharing cl_khr_dx9_media_sharing
  cl_khr_image2d_from_buffer cl_khr_subgroups cl_khr_gl_event cl_khr_depth_images cl_khr_mipmap_image
  cl_khr_mipmap_image_writes cl_amd_liquid_flash cl_amd_copy_buffer_p2p cl_amd_planar_yuv
