description: NVIDIA GeForce GTX 750 Ti; also asks ptxas where it is installed
sources:
  - https://github.com/hashcat/hashcat/issues/1295
assumed: [registers_per_block_nv]  # As on every GPU of compute capability 5.0.
type: gpu
device_name: GeForce GTX 750 Ti
platform: NVIDIA CUDA
vendor: NVIDIA Corporation
version: OpenCL 1.2
opencl_c_version: OpenCL C 1.2
max_work_group_size: 1024
max_work_item_sizes: [1024, 1024, 64]
local_mem_size: 49152
registers_per_block_nv: 65536
compiler: {tool: ptxas, target: sm_50, optional: true}
extensions:
  - cl_khr_byte_addressable_store
  - cl_khr_global_int32_base_atomics
  - cl_khr_global_int32_extended_atomics
  - cl_khr_local_int32_base_atomics
  - cl_khr_local_int32_extended_atomics
lacks: []
