description: Qualcomm Adreno 650 (Snapdragon 865)
sources:
  - https://github.com/xmrig/xmrig/issues/2383
type: gpu
vendor: QUALCOMM
version: OpenCL 2.0
opencl_c_version: OpenCL C 2.0
single_fp_config: 6  # CL_FP_INF_NAN and CL_FP_ROUND_TO_NEAREST, without CL_FP_DENORM; other bits are left out.
max_work_group_size: 1024
max_work_item_sizes: [1024, 1024, 1024]
local_mem_size: 32768
max_constant_buffer_size: 65536
max_constant_args: 8
max_parameter_size: 1024
image_support: true
image2d_max_width: 16384
image2d_max_height: 16384
extensions:
  - cl_khr_byte_addressable_store
  - cl_khr_global_int32_base_atomics
  - cl_khr_global_int32_extended_atomics
  - cl_khr_local_int32_base_atomics
  - cl_khr_local_int32_extended_atomics
  - cl_khr_fp16
lacks: [cl_khr_fp64]
