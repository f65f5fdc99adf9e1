description: Vivante GC7000 (i.MX 8)
sources:
  - https://github.com/opencv/opencv/issues/13414
  - https://github.com/opencv/opencv/issues/11797
type: gpu
vendor: Vivante Corporation
version: OpenCL 1.2
opencl_c_version: OpenCL C 1.2
address_bits: 32
max_work_group_size: 1024
max_work_item_sizes: [1024, 1024, 1024]
local_mem_size: 32768
max_constant_buffer_size: 65536
max_constant_args: 9
max_parameter_size: 1024
image_support: true
image2d_max_width: 8192
image2d_max_height: 8192
extensions:
  - cl_khr_byte_addressable_store
  - cl_khr_global_int32_base_atomics
  - cl_khr_global_int32_extended_atomics
  - cl_khr_local_int32_base_atomics
  - cl_khr_local_int32_extended_atomics
lacks: [cl_khr_fp16, cl_khr_fp64]
