description: Imagination PowerVR G6230; every figure is assumed, most from other Rogue parts
sources:
  - https://github.com/sipeed/LicheePi4A/issues/13
assumed: [max_work_group_size, max_work_item_sizes, local_mem_size, max_constant_buffer_size,
          max_constant_args, max_parameter_size, image2d_max_width, image2d_max_height, max_mem_alloc_size,
          max_read_image_args, max_write_image_args, max_samplers, single_fp_config, extensions, lacks,
          image3d_max_width, image3d_max_height, image3d_max_depth, image_max_array_size, image_max_buffer_size]
type: gpu
platform: PowerVR
vendor: Imagination Technologies
version: OpenCL 1.2
opencl_c_version: OpenCL C 1.2
profile: EMBEDDED_PROFILE
# CL_FP_INF_NAN, CL_FP_ROUND_TO_NEAREST and CL_FP_FMA: denormals are flushed.
single_fp_config: 38
max_work_group_size: 512
max_work_item_sizes: [512, 512, 512]
local_mem_size: 4096
max_constant_buffer_size: 65536
max_constant_args: 4
max_parameter_size: 1024
image_support: true
image2d_max_width: 8192
image2d_max_height: 8192
image3d_max_width: 8192
image3d_max_height: 8192
image3d_max_depth: 2048
image_max_array_size: 2048
image_max_buffer_size: 8192
max_read_image_args: 8
max_write_image_args: 1
max_samplers: 8
# OpenCL requires a quarter of global memory, which for a board of 512 MiB is this.
max_mem_alloc_size: 134217728
extensions:
  - cl_khr_byte_addressable_store
  - cl_khr_global_int32_base_atomics
  - cl_khr_global_int32_extended_atomics
  - cl_khr_local_int32_base_atomics
  - cl_khr_local_int32_extended_atomics
lacks: [cl_khr_fp64]
