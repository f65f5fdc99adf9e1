description: compile only, with ptxas, for NVIDIA H100 and H200
sources:
  - clinfo on an NVIDIA H200, driver 580.178.04
type: gpu
vendor: NVIDIA Corporation
version: OpenCL 3.0
opencl_c_version: OpenCL C 1.2
address_bits: 64
max_work_group_size: 1024
max_work_item_sizes: [1024, 1024, 64]
local_mem_size: 49152
global_mem_size: 150109880320
max_mem_alloc_size: 37527470080
max_constant_buffer_size: 65536
max_constant_args: 9
max_parameter_size: 32764
image2d_max_width: 32768
image2d_max_height: 32768
registers_per_block_nv: 65536
compiler: {tool: ptxas, target: sm_90}
extensions:
  - cl_khr_byte_addressable_store
  - cl_khr_global_int32_base_atomics
  - cl_khr_global_int32_extended_atomics
  - cl_khr_local_int32_base_atomics
  - cl_khr_local_int32_extended_atomics
  - cl_khr_fp64
  - cl_khr_3d_image_writes
  - cl_khr_int64_base_atomics
  - cl_khr_int64_extended_atomics
lacks: []
