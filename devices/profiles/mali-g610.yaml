description: Arm Mali-G610 (RK3588), which reports itself as Mali-LODX r0p0
sources:
  - https://github.com/bbaranoff/OrangePi5-OpenCL
  - Mesa's Panfrost driver, for the register rule
assumed: [max_constant_buffer_size]
type: gpu
vendor: ARM
version: OpenCL 2.1
opencl_c_version: OpenCL C 2.0
max_work_group_size: 1024
max_work_item_sizes: [1024, 1024, 1024]
local_mem_size: 32768
max_constant_buffer_size: 2147483648  # The driver reports gigabytes, as many as the board has.
max_constant_args: 128
max_parameter_size: 1024
image_support: true
image2d_max_width: 65536
image2d_max_height: 65536
register_steps:
  - {registers: 32, work_items: 1024}
  - {registers: 64, work_items: 512}
extensions:
  - cl_khr_byte_addressable_store
  - cl_khr_global_int32_base_atomics
  - cl_khr_global_int32_extended_atomics
  - cl_khr_local_int32_base_atomics
  - cl_khr_local_int32_extended_atomics
  - cl_khr_fp16
lacks: [cl_khr_fp64]
