description: Broadcom VideoCore IV (Raspberry Pi 1 to 3) with VC4CL
sources:
  - https://github.com/doe300/VC4CL
assumed: [global_mem_size, max_mem_alloc_size, local_mem_size, max_constant_buffer_size, max_constant_args]
type: gpu
vendor: Broadcom
version: OpenCL 1.2
opencl_c_version: OpenCL C 1.2
profile: EMBEDDED_PROFILE
address_bits: 32
single_fp_config: 8  # CL_FP_ROUND_TO_ZERO
max_work_group_size: 12
max_work_item_sizes: [12, 12, 12]
# All four are the GPU's share of memory, gpu_mem in config.txt, here 64 MiB.
global_mem_size: 67108864
max_mem_alloc_size: 67108864
local_mem_size: 67108864
max_constant_buffer_size: 67108864
max_constant_args: 32  # 64 in some releases.
max_parameter_size: 256
image_support: false
extensions:
  - cl_khr_byte_addressable_store
  - cl_khr_global_int32_base_atomics
  - cl_khr_global_int32_extended_atomics
  - cl_khr_local_int32_base_atomics
  - cl_khr_local_int32_extended_atomics
lacks: [cl_khr_fp16, cl_khr_fp64, cles_khr_int64, cl_khr_3d_image_writes]
