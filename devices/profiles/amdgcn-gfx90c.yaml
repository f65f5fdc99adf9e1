description: compile only, with clang's amdgcn target, for AMD Radeon graphics in Ryzen 4000 and 5000
sources:
  - https://github.com/husmen/DepthZNCC (clinfo.md, on Windows)
type: gpu
vendor: Advanced Micro Devices, Inc.
version: OpenCL 2.0
opencl_c_version: OpenCL C 2.0
address_bits: 64
max_work_group_size: 256
max_work_item_sizes: [1024, 1024, 1024]
local_mem_size: 32768
global_mem_size: 12980584448
max_mem_alloc_size: 10577156505
max_constant_buffer_size: 10577156505
max_constant_args: 8
max_parameter_size: 1024
image2d_max_width: 16384
image2d_max_height: 16384
compiler: {tool: amdgcn, target: gfx90c}
extensions:
  - cl_khr_byte_addressable_store
  - cl_khr_global_int32_base_atomics
  - cl_khr_global_int32_extended_atomics
  - cl_khr_local_int32_base_atomics
  - cl_khr_local_int32_extended_atomics
  - cl_khr_fp16
  - cl_khr_fp64
  - cl_khr_3d_image_writes
  - cl_khr_int64_base_atomics
  - cl_khr_int64_extended_atomics
  - cl_khr_subgroups
lacks: []
