description: compile only, with ocloc, for Intel's Gen9 graphics (Skylake to Comet Lake)
sources:
  - https://github.com/nohzen/opencl (clinfo on UHD Graphics 0x9b41)
type: gpu
vendor: Intel(R) Corporation
version: OpenCL 3.0
opencl_c_version: OpenCL C 1.2
address_bits: 64
max_work_group_size: 256
max_work_item_sizes: [256, 256, 256]
local_mem_size: 65536
global_mem_size: 6225420288
max_mem_alloc_size: 3112710144
max_constant_buffer_size: 3112710144
max_constant_args: 8
max_parameter_size: 2048
image2d_max_width: 16384
image2d_max_height: 16384
compiler: {tool: ocloc, target: skl}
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
  - cl_intel_subgroups
lacks: []
